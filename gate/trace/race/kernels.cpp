#include "trace/race/kernels.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace kg::trace {
namespace {

using sanitizer::Instruction;

constexpr std::array<std::pair<Instruction, const char*>, 11> kPatches{{
    {Instruction::global_access, "kernelgate_access"},
    {Instruction::asynchronous_copy, "kernelgate_access"},
    {Instruction::remote_shared_access, "kernelgate_access"},
    {Instruction::matrix_access, "kernelgate_access"},
    {Instruction::memory_barrier_object, "kernelgate_access"},
    {Instruction::shared_access, "kernelgate_shared"},
    {Instruction::barrier, "kernelgate_barrier"},
    {Instruction::cluster_barrier, "kernelgate_barrier"},
    {Instruction::warp_sync, "kernelgate_warp_sync"},
    {Instruction::shuffle, "kernelgate_warp_sync"},
    {Instruction::block_exit, "kernelgate_warp_sync"},
}};

constexpr std::size_t kChunkBytes = std::size_t{1} << 20U;
constexpr std::size_t kMostLaunchesWithStores = 1024;

}  // namespace

void PatchedKernels::load(const sanitizer::Module& loaded) {
  if (loaded.cubin == nullptr) return;
  const std::string_view cubin{loaded.cubin, loaded.bytes};
  // The project's own code has line information, and that of cuBLAS or PyTorch has none.
  const bool has_lines = cubin.find(".nv_debug_line_sass") != std::string_view::npos;
  if (!has_lines && std::getenv(gate::kPatchAllVariable) == nullptr) return;
  if (room_.try_emplace(loaded.context).second)
    sanitizer_.call("sanitizerAddPatchesFromFile", std::getenv(gate::kPatchVariable), loaded.context);
  for (const auto& [instruction, function] : kPatches)
    sanitizer_.call("sanitizerPatchInstructions", static_cast<int>(instruction), loaded.module, function);
  sanitizer_.call("sanitizerPatchModule", loaded.module);
  const std::uint64_t code = std::hash<std::string_view>{}(cubin);
  modules_.insert_or_assign(
      loaded.module,
      Module{loaded.context, code, has_lines ? run_.save_code(code, cubin) : "", DeviceFunctions{cubin}, {}});
}

void PatchedKernels::end_context(void* context) {
  run_.forget_marks();
  room_.erase(context);
  std::erase_if(modules_, [&](const auto& module) { return module.second.context == context; });
  for (auto& [handle, module] : modules_) module.kernels.clear();  // so that they get new marks
}

void PatchedKernels::launch(const sanitizer::Launch& launch) {
  const auto module = modules_.find(launch.module);
  if (module == modules_.end()) {
    run_.note_unpatched(launch.symbol);
    return;
  }
  Kernel& kernel = module->second.kernels[launch.function];
  if (kernel.target == nullptr) {
    Kernel found{&run_.kernel(module->second.code, launch.symbol)};
    found.target->cubin = module->second.cubin;
    locate(found, module->second, launch);
    kernel = found;
  }
  sanitizer_.call("sanitizerSetLaunchCallbackData", launch.handle, launch.function, launch.stream_handle,
                  orders_for(kernel, launch));
}

void PatchedKernels::locate(Kernel& kernel, const Module& module, const sanitizer::Launch& launch) {
  constexpr const char* kLocate = "sanitizerGetFunctionPcAndSize";
  std::uint64_t bytes = 0;
  sanitizer_.call(kLocate, launch.module, launch.symbol, &kernel.place.address, &bytes);
  kernel.last_offset = kernel.place.bytes = static_cast<std::uint32_t>(bytes);
  std::vector<gate::Callee> callees;
  // Only these are sure to be loaded by now. Asking here for one that is not can hang the process.
  for (const DeviceFunction& function : module.functions.called_by(launch.symbol)) {
    gate::Callee callee{0, function.bytes, kernel.last_offset + gate::kInstructionBytes};
    kernel.last_offset = callee.offset + callee.bytes;
    kernel.target->callees[callee.offset] = function.symbol;
    if (sanitizer_.status_of(kLocate, launch.module, function.symbol.c_str(), &callee.address, &bytes) == 0)
      callees.push_back(callee);
  }
  if (callees.empty()) return;
  std::ranges::sort(callees, {}, &gate::Callee::address);
  auto* shared = static_cast<gate::Callee*>(allocate(launch.context, callees.size() * sizeof(gate::Callee)));
  std::ranges::copy(callees, shared);
  kernel.place.callees = shared;
  kernel.place.count_of_callees = static_cast<std::uint32_t>(callees.size());
}

const gate::Orders* PatchedKernels::orders_for(Kernel& kernel, const sanitizer::Launch& launch) {
  const auto keep = [&](const gate::Orders& orders) {
    return new (allocate(launch.context, sizeof orders)) gate::Orders{orders};
  };
  const gate::Delay* delay = run_.next_delay(*kernel.target);
  if (run_.is_a_survey() && kernel.survey == nullptr) {
    const std::size_t count = kernel.last_offset / gate::kInstructionBytes + 1;
    auto* marks = static_cast<gate::SiteKind*>(allocate(launch.context, count));
    kernel.target->marks.emplace_back(marks, count);
    kernel.survey = keep({kernel.place, {.last = kernel.last_offset}, marks});
  }
  if (delay == nullptr) return kernel.survey;

  void* stores = nullptr;
  if (delay->kind == gate::DelayKind::lanes) {
    if (++launches_with_stores_ > kMostLaunchesWithStores) return nullptr;
    constexpr std::size_t kBytes = gate::kThreadsInABlock * sizeof(gate::LastStore);
    sanitizer_.call("sanitizerAlloc", launch.context, &stores, kBytes);
    sanitizer_.call("sanitizerMemset", stores, 0, kBytes, launch.stream_handle);
  }
  run_.count_a_delay();
  return keep({kernel.place, *delay, nullptr, static_cast<gate::LastStore*>(stores)});
}

void* PatchedKernels::allocate(void* context, std::size_t bytes) {
  // A cache line of its own, so that the device cannot hold an earlier state of it.
  constexpr std::size_t kLineBytes = 128;
  bytes = (bytes + kLineBytes - 1) / kLineBytes * kLineBytes;
  std::span<std::byte>& room = room_[context];
  if (room.size() < bytes) {
    void* chunk = nullptr;
    const std::size_t chunk_bytes = std::max(bytes, kChunkBytes);
    sanitizer_.call("sanitizerAllocHost", context, &chunk, chunk_bytes);
    room = {static_cast<std::byte*>(chunk), chunk_bytes};
  }
  const std::span<std::byte> taken = room.first(bytes);
  room = room.subspan(bytes);
  std::ranges::fill(taken, std::byte{});
  return taken.data();
}

}  // namespace kg::trace
