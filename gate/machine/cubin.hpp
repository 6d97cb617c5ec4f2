// Finds the kernels' machine code inside a program or an object file, with no tool from the toolkit.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kg::machine {

// A kernel, or a device function that has code of its own.
struct KernelCode {
  std::string symbol;
  int architecture = 0;          // 90 for sm_90 and sm_90a
  int max_threads = 0;           // from __launch_bounds__; 0 without
  std::string hash;              // of the instructions
  int dynamic_shared_bytes = 0;  // from KERNELGATE_DYNAMIC_SHARED_BYTES
  // What it may call, directly or not. A function that ptxas has copied into its own code is not among them.
  std::set<std::string> callees;
  std::size_t symbol_index = 0;  // in its image, as nvdisasm takes it
  int registers = 0;
  bool is_a_kernel = false;

  // From the device.
  [[nodiscard]] bool launches_kernels() const;
};

// Compressed code is not seen, and damaged code is passed over.
std::vector<KernelCode> kernels_in(std::string_view bytes);
// Empty if the file cannot be read.
std::vector<KernelCode> kernels_in_file(const std::filesystem::path& path);

// "ns::kernel<4>": demangled, without return type, parameters or anonymous namespaces.
std::string kernel_name(const std::string& symbol);

}  // namespace kg::machine
