#include "measure/compiled_kernels.hpp"

#include <algorithm>

#include "formats/resources.hpp"
#include "judge/resources.hpp"
#include "machine/cubin.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

}  // namespace

std::map<std::string, KernelResources> compiled_kernels(const Suite& suite) {
  constexpr int kUsualThreads = 256;
  std::map<std::string, std::vector<CompiledKernel>> compiled;
  for (const std::string& object : suite.objects) {
    if (!fs::exists(object)) throw InputError{object, "not built yet; build first"};
    const std::string log = object + ".ptxas";
    if (!fs::exists(log) && object.ends_with(".cu.o")) {
      throw InputError{log, "no such file; delete the object and build again"};
    }
    const std::vector<machine::KernelCode> code = machine::kernels_in_file(object);
    for (CompiledKernel& kernel : parse_ptxas_log(bytes_if_present(log))) {
      const auto bounds = std::ranges::find(code, kernel.symbol, &machine::KernelCode::symbol);
      kernel.resources.threads =
          bounds != code.end() && bounds->max_threads != 0 ? bounds->max_threads : kUsualThreads;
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
