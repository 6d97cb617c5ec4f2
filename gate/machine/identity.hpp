// Which cards CUDA sees, and the fields that identify one in a result file.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "machine/nvml.hpp"

namespace kg::machine {

struct Gpu {
  std::string name;
  std::string uuid;  // 8-4-4-4-12 hex digits, without NVML's prefix
  int compute_capability = 0;
  int sm_count = 0;
  std::size_t memory_bytes = 0;
  bool exclusive = false;  // one process at a time
};

// Asks the driver library, so it needs no toolkit. Throws std::runtime_error with the reason if there is
// none. A broken driver can hang in here: call it in a process with a time limit.
std::vector<Gpu> visible_gpus();

// The newest CUDA that the driver runs: 13000 for 13.0. 0 if it does not say.
int driver_cuda_level();

// Unknown fields are left out.
std::map<std::string, std::string> identity_of(const Gpu& gpu, const NvmlCard& card);

}  // namespace kg::machine
