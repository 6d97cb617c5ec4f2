// Patches the modules that a program loads, and gives each launch its orders.
#pragma once

#include "trace/race/device_functions.hpp"
#include "trace/race/functions.hpp"
#include "trace/race/run.hpp"
#include "trace/race/sanitizer_abi.hpp"

namespace kg::trace {

class PatchedKernels {
 public:
  PatchedKernels(const Functions& sanitizer, RaceRun& run) : sanitizer_(sanitizer), run_(run) {}

  void load(const sanitizer::Module& loaded);
  void unload(const sanitizer::Module& ending) { modules_.erase(ending.module); }
  void end_context(void* context);
  void launch(const sanitizer::Launch& launch);

 private:
  struct Kernel {
    RaceTarget* target = nullptr;
    gate::KernelPlace place;
    std::uint32_t last_offset = 0;
    const gate::Orders* survey = nullptr;
  };
  struct Module {
    void* context = nullptr;
    std::uint64_t code = 0;
    std::string cubin;
    DeviceFunctions functions;
    std::map<void*, Kernel> kernels;
  };

  void locate(Kernel& kernel, const Module& module, const sanitizer::Launch& launch);
  const gate::Orders* orders_for(Kernel& kernel, const sanitizer::Launch& launch);
  // Zeroed memory that both the host and the device can use. It lasts as long as the context.
  void* allocate(void* context, std::size_t bytes);

  const Functions& sanitizer_;
  RaceRun& run_;
  std::map<void*, Module> modules_;
  std::map<void*, std::span<std::byte>> room_;  // what each context has left
  std::size_t launches_with_stores_ = 0;
};

}  // namespace kg::trace
