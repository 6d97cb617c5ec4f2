#include "builds/compiled_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "formats/resources.hpp"
#include "judge/resources.hpp"
#include "machine/cubin.hpp"
#include "model/gpus.hpp"
#include "model/verdict.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Of device functions that have code of their own, by compute capability and symbol.
using FunctionSpills = std::map<std::pair<int, std::string>, int>;

// A compiled source or the result of a device link, with the log that keep_ptxas_log.sh has left beside it.
struct DeviceObject {
  fs::path path;
  std::string bytes;
  std::vector<machine::KernelCode> code;
  std::vector<CompiledKernel> assembled;  // by ptxas, which runs in a device link only under LTO
  std::vector<CompiledKernel> linked;     // by nvlink
  FunctionSpills spills;
  std::string
      link_symbol;  // the function that a relocatable object calls, and each device link of it defines

  [[nodiscard]] bool mentions(const std::string& symbol) const {
    return bytes.find(symbol + '\0') != std::string::npos;
  }
  [[nodiscard]] bool has_kernels() const { return mentions("__cudaRegisterFunction"); }
  [[nodiscard]] bool is_relocatable() const { return !link_symbol.empty(); }
  [[nodiscard]] bool links(const DeviceObject& object) const {
    return object.is_relocatable() && mentions(object.link_symbol) && !code.empty();
  }
};

// A function with code of its own is shared by its callers. Any other is a copy for the kernel that the log
// has just named. Code is in the log's order.
void assign_spills(DeviceObject& object, const std::vector<PtxasLog::Function>& functions) {
  std::multimap<std::string, int> own_code;
  for (const machine::KernelCode& code : object.code) own_code.emplace(code.symbol, code.architecture);
  for (const PtxasLog::Function& function : functions) {
    if (const auto code = own_code.lower_bound(function.symbol);
        code != own_code.end() && code->first == function.symbol) {
      int& most = object.spills[{code->second, function.symbol}];
      most = std::max(most, function.spill_bytes);
      own_code.erase(code);
    } else if (function.kernels_before != 0) {
      object.assembled.at(function.kernels_before - 1).resources.spill_bytes += function.spill_bytes;
    }
  }
}

DeviceObject read_object(const std::string& path) {
  const std::ifstream file{path, std::ios::binary};  // it can be larger than read_file allows
  if (!file) throw InputError{path, "cannot read it"};
  std::ostringstream bytes;
  bytes << file.rdbuf();
  DeviceObject object{.path = path, .bytes = std::move(bytes).str()};
  const std::string log = bytes_if_present(path + ".ptxas");
  PtxasLog assembled = parse_ptxas_log(log);
  object.code = machine::kernels_in(object.bytes);
  object.assembled = std::move(assembled.kernels);
  object.linked = parse_nvlink_log(log);
  assign_spills(object, assembled.functions);
  if (const std::size_t start = object.bytes.rfind("__cudaRegisterLinkedBinary_"); start != std::string::npos)
    object.link_symbol = object.bytes.substr(start, object.bytes.find('\0', start) - start);
  return object;
}

// One that is older than an object of it, as a target outside "all" can be, is left out.
std::vector<DeviceObject> read_device_links(const Suite& suite, const std::vector<DeviceObject>& objects) {
  std::vector<DeviceObject> links;
  for (const std::string& path : lines_of(bytes_if_present(suite.work_dir() / "device_links.txt"))) {
    if (!fs::exists(path) || !fs::exists(path + ".ptxas")) continue;
    DeviceObject link = read_object(path);
    const auto is_newer = [&](const DeviceObject& object) {
      return link.links(object) && fs::last_write_time(object.path) > fs::last_write_time(path);
    };
    if (std::ranges::none_of(objects, is_newer)) links.push_back(std::move(link));
  }
  return links;
}

// Adds what only the machine code tells: the block's size, its dynamic shared memory, and whom a kernel
// calls. Code for sm_90 and sm_90a has one number, but is in the log's order, so each is taken only once.
std::vector<CompiledKernel> completed(std::vector<CompiledKernel> kernels,
                                      std::vector<machine::KernelCode> all_code,
                                      const FunctionSpills& spills) {
  constexpr int kUsualThreads = 256;
  for (CompiledKernel& kernel : kernels) {
    Resources& needs = kernel.resources;
    needs.threads = kUsualThreads;
    const auto code = std::ranges::find_if(all_code, [&](const machine::KernelCode& found) {
      return found.symbol == kernel.symbol && found.architecture == capability_of(kernel.architecture);
    });
    if (code != all_code.end()) {
      if (code->max_threads != 0) needs.threads = code->max_threads;
      needs.shared_bytes += code->dynamic_shared_bytes;
      for (const std::string& callee : code->callees) {
        if (const auto spill = spills.find({code->architecture, callee}); spill != spills.end())
          needs.spill_bytes += spill->second;
      }
      all_code.erase(code);
    }
    needs.resident_warps = resident_warps(needs, kernel.architecture);
    kernel.name = machine::kernel_name(kernel.symbol);
  }
  return kernels;
}

// Nothing if the link has dropped the kernel, because nothing launches it.
std::optional<CompiledKernel> as_linked(CompiledKernel kernel, const DeviceObject& link) {
  const int capability = capability_of(kernel.architecture);
  const bool has_code = std::ranges::any_of(link.code, [&](const machine::KernelCode& code) {
    return code.symbol == kernel.symbol && code.architecture == capability;
  });
  if (!has_code) return std::nullopt;
  // The nvlink of CUDA 12.6 calls sm_90a sm_90.
  auto linked = link.linked.end();
  for (const std::string& name : {kernel.architecture, fmt::format("sm_{}", capability), std::string{}}) {
    linked = std::ranges::find_if(link.linked, [&](const CompiledKernel& found) {
      return found.symbol == kernel.symbol && found.architecture == name;
    });
    if (linked != link.linked.end()) break;
  }
  // Where LTO has had the whole program, ptxas has the last word.
  if (linked == link.linked.end()) return kernel;
  // For sm_90 alone, nvlink counts the shared memory that the system reserves in a block. ptxas never does.
  const int reserved = capability == 90 ? multiprocessor_of(capability).reserved_shared_bytes : 0;
  kernel.resources.registers = linked->resources.registers;
  kernel.resources.stack_bytes = linked->resources.stack_bytes;
  kernel.resources.shared_bytes = std::max(linked->resources.shared_bytes - reserved, 0);
  return kernel;
}

std::vector<CompiledKernel> kernels_after_link(const DeviceObject& object, const DeviceObject& link,
                                               FunctionSpills spills) {
  std::vector<CompiledKernel> assembled = link.assembled;
  std::erase_if(assembled, [&](const CompiledKernel& kernel) { return !object.mentions(kernel.symbol); });
  if (assembled.empty()) assembled = object.assembled;
  std::vector<CompiledKernel> kernels;
  for (const CompiledKernel& kernel : assembled) {
    if (const std::optional<CompiledKernel> linked = as_linked(kernel, link)) kernels.push_back(*linked);
  }
  for (const auto& [function, bytes] : link.spills) spills[function] = bytes;
  return completed(std::move(kernels), link.code, spills);
}

// A kernel that several programs link counts once, as the worst of them.
void keep_the_worst(std::vector<CompiledKernel>& kept, const CompiledKernel& kernel) {
  const auto cost = [](const Resources& needs) {
    return std::tuple{-needs.resident_warps, needs.spill_bytes, needs.registers};
  };
  const auto same = std::ranges::find_if(kept, [&](const CompiledKernel& other) {
    return other.symbol == kernel.symbol && other.architecture == kernel.architecture;
  });
  if (same == kept.end()) {
    kept.push_back(kernel);
  } else if (cost(kernel.resources) > cost(same->resources)) {
    *same = kernel;
  }
}

// Nothing if no device link has the object.
std::optional<std::vector<CompiledKernel>> linked_kernels(const DeviceObject& object,
                                                          const std::vector<DeviceObject>& links,
                                                          const FunctionSpills& spills) {
  std::optional<std::vector<CompiledKernel>> kernels;
  for (const DeviceObject& link : links) {
    if (!link.links(object)) continue;
    if (!kernels) kernels.emplace();
    for (const CompiledKernel& kernel : kernels_after_link(object, link, spills))
      keep_the_worst(*kernels, kernel);
  }
  return kernels;
}

Stop without_final_code(const DeviceObject& object, const char* why, const char* remedy) {
  return {Effect::undecided,
          fmt::format("What the kernels of {} need is not known, because {}.", shown_path(object.path), why),
          remedy};
}

std::vector<CompiledKernel> kernels_of(const DeviceObject& object, const std::vector<DeviceObject>& links,
                                       const FunctionSpills& relocatable_spills) {
  const bool lacks_code = object.has_kernels() && object.assembled.empty();
  if (object.is_relocatable()) {
    if (auto linked = linked_kernels(object, links, relocatable_spills)) return std::move(*linked);
    // A device link changes nothing in a kernel that calls no function.
    const bool calls =
        std::ranges::any_of(object.code, [](const auto& code) { return !code.callees.empty(); });
    if (lacks_code || (object.has_kernels() && calls)) {
      throw without_final_code(object, "no device link has made their machine code",
                               "Build a program that links them for a real architecture, or set "
                               "CUDA_RESOLVE_DEVICE_SYMBOLS on their target.");
    }
  } else if (lacks_code) {
    throw without_final_code(object, "it holds no machine code", "Build it for a real architecture.");
  }
  return completed(object.assembled, object.code, object.spills);
}

}  // namespace

std::map<std::string, KernelResources> compiled_kernels(const Suite& suite) {
  std::vector<DeviceObject> objects;
  FunctionSpills relocatable_spills;
  for (const std::string& path : suite.objects) {
    if (!fs::exists(path)) throw InputError{path, "not built yet; build first"};
    if (!fs::exists(path + ".ptxas")) {
      if (!path.ends_with(".cu.o")) continue;
      throw InputError{path + ".ptxas", "no such file; delete the object and build again"};
    }
    const DeviceObject& object = objects.emplace_back(read_object(path));
    if (object.is_relocatable()) relocatable_spills.insert(object.spills.begin(), object.spills.end());
  }
  const std::vector<DeviceObject> links = read_device_links(suite, objects);
  std::map<std::string, std::vector<CompiledKernel>> compiled;
  for (const DeviceObject& object : objects) {
    for (const CompiledKernel& kernel : kernels_of(object, links, relocatable_spills))
      compiled[kernel.architecture].push_back(kernel);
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
