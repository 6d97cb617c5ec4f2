#include "measure/compiled_kernels.hpp"

#include <algorithm>

#include "formats/resources.hpp"
#include "judge/resources.hpp"
#include "machine/cubin.hpp"
#include "model/gpus.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// The block's size and its dynamic shared memory are not in the compiler's log, and may differ by
// architecture. Code for sm_90 and sm_90a has one number, but is in the log's order, so each is taken only
// once.
void take_declarations(CompiledKernel& kernel, std::vector<machine::KernelCode>& all_code) {
  constexpr int kUsualThreads = 256;
  kernel.resources.threads = kUsualThreads;
  const auto code = std::ranges::find_if(all_code, [&](const machine::KernelCode& found) {
    return found.symbol == kernel.symbol && found.architecture == capability_of(kernel.architecture);
  });
  if (code == all_code.end()) return;
  if (code->max_threads != 0) kernel.resources.threads = code->max_threads;
  kernel.resources.shared_bytes += code->dynamic_shared_bytes;
  all_code.erase(code);
}

}  // namespace

std::map<std::string, KernelResources> compiled_kernels(const Suite& suite) {
  std::map<std::string, std::vector<CompiledKernel>> compiled;
  for (const std::string& object : suite.objects) {
    if (!fs::exists(object)) throw InputError{object, "not built yet; build first"};
    const std::string log = object + ".ptxas";
    if (!fs::exists(log) && object.ends_with(".cu.o")) {
      throw InputError{log, "no such file; delete the object and build again"};
    }
    std::vector<machine::KernelCode> code = machine::kernels_in_file(object);
    for (CompiledKernel& kernel : parse_ptxas_log(bytes_if_present(log))) {
      take_declarations(kernel, code);
      kernel.resources.resident_warps = resident_warps(kernel.resources, kernel.architecture);
      kernel.name = machine::kernel_name(kernel.symbol);
      compiled[kernel.architecture].push_back(kernel);
    }
  }
  std::map<std::string, KernelResources> kernels;
  for (const auto& [architecture, list] : compiled) kernels[architecture] = name_kernels(list);
  if (kernels.empty()) {
    throw InputError{shown_path(suite.build_dir),
                     "no compiled kernel; name their targets in kernelgate_add_resources, and build "
                     "for a real architecture"};
  }
  return kernels;
}

}  // namespace kg::gate
