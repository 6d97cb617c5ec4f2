// The driver loads this library into a traced process, and it logs what CUPTI reports there.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>

#include "trace/cards.hpp"
#include "trace/cupti_abi.hpp"
#include "trace/cupti_library.hpp"
#include "trace/launch_list.hpp"
#include "trace/log.hpp"
#include "trace/torch_cache.hpp"
#include "trace/turns.hpp"

namespace kg::trace {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{4} << 20U;
constexpr std::uint32_t kMostCallbacks = 2048;

// Set once, before CUPTI calls back.
void* library = nullptr;
void* subscriber = nullptr;
std::uint64_t clock_offset = 0;  // from CUPTI's times to the log's, modulo 2^64
std::uint32_t a_logged_call = 0;
std::array<std::optional<EventKind>, kMostCallbacks> kind_of_callback{};
std::array<Role, kMostCallbacks> role_of_callback{};

// The one that was found need not suit the driver.
std::runtime_error unsuitable(const std::string& what) {
  Dl_info found{};
  const bool is_known = dladdr(dlsym(library, "cuptiSubscribe"), &found) != 0;
  return std::runtime_error{std::string{is_known ? found.dli_fname : "CUPTI"} + ' ' + what +
                            "; KERNELGATE_CUPTI can name another CUPTI"};
}

template <class... Arguments>
auto function(const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw unsuitable(std::string{"lacks "} + name);
  return reinterpret_cast<int (*)(Arguments...)>(address);
}

void check(int status, const char* name) {
  if (status == cupti::kSuccess) return;
  if (status == cupti::kHasASubscriber) throw std::runtime_error{"another profiler or debugger holds CUPTI"};
  const char* text = "an unknown error";
  function<int, const char**>("cuptiGetResultString")(status, &text);
  throw unsuitable(std::string{"refused "} + name + " with " + text);
}

// The arguments' types must be exactly the function's own.
template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  check(function<Arguments...>(name)(arguments...), name);
}

// No exception may reach the driver or CUPTI.
void or_log_the_problem(const auto& work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (lists_launches()) list_problem(error.what());
    log(here(EventKind::problem), error.what());
    flush_log();
  }
}

// The runtime's functions call these, so the driver's alone are enough.
std::optional<EventKind> kind_of_call(std::string_view name) {
  const auto starts = [&](auto... stems) { return (name.starts_with(stems) || ...); };
  const auto holds = [&](auto... parts) { return ((name.find(parts) != std::string_view::npos) || ...); };
  if (starts("cuLaunchKernel", "cuLaunchCooperativeKernel")) return EventKind::launch_call;
  if (starts("cuGraphLaunch")) return EventKind::graph_launch_call;
  if (starts("cuCtxSynchronize", "cuStreamSynchronize", "cuEventSynchronize")) return EventKind::wait_call;
  if (starts("cuMemcpy") && !holds("Async", "DtoD", "Peer")) return EventKind::blocking_copy_call;
  if (starts("cuMemcpy", "cuMemset")) return EventKind::copy_call;
  // CUPTI tells of mapped memory when that is made accessible.
  if (starts("cuMemSetAccess")) return EventKind::virtual_memory_call;
  if (starts("cuStreamBeginCapture")) return EventKind::capture_began;
  if (starts("cuStreamEndCapture")) return EventKind::capture_ended;
  if (starts("cuMemAlloc", "cuMemHostAlloc", "cuMemFree", "cuMemUnmap")) return EventKind::other_call;
  return std::nullopt;
}

void on_callback(void* /*ours*/, std::uint32_t domain, std::uint32_t callback, const void* data) {
  if (domain == cupti::kResourceDomain) {
    const cupti::Module& module = *static_cast<const cupti::Resource*>(data)->module;
    if (module.cubin != nullptr) save_code({module.cubin, module.bytes});
    return;
  }
  const auto& made = *static_cast<const cupti::Call*>(data);
  if (const std::optional<EventKind> kind = kind_of_callback.at(callback)) {
    // A capture that fails has ended too.
    if (made.site == cupti::kOnReturn && (*made.result == 0 || kind == EventKind::capture_ended))
      log(here(*kind, made.correlation));
    if (kind == EventKind::other_call || kind == EventKind::virtual_memory_call) watch_torch_cache();
  }
  take_turns(role_of_callback.at(callback), made);
}

Event work(EventKind kind, const auto& record, std::uint32_t correlation, std::uint64_t bytes = 0) {
  Event event{.time = now(),
              .amount = bytes,
              .id = correlation,
              .kind = kind,
              .card = static_cast<std::uint8_t>(card_of(record.device_context_and_stream.front()))};
  if (record.start != 0 && record.end >= record.start) {
    event.time = event.start = record.start + clock_offset;
    event.end = record.end + clock_offset;
  }
  return event;
}

void log_kernel(const cupti::Kernel& kernel) {
  const gate::LaunchShape shape{kernel.grid, kernel.block, kernel.registers, kernel.local_bytes,
                                kernel.static_shared_bytes + kernel.dynamic_shared_bytes};
  std::string text{reinterpret_cast<const char*>(&shape), sizeof shape};
  log(work(EventKind::kernel, kernel, kernel.correlation),
      text.append(kernel.name == nullptr ? "?" : kernel.name));
}

void log_copy(const cupti::Copy& copy) {
  if (copy.direction == cupti::kHostToHost) return;
  EventKind kind = EventKind::copy_on_device;
  if (copy.direction == cupti::kHostToDevice || copy.direction == cupti::kHostToArray)
    kind = EventKind::copy_to_device;
  if (copy.direction == cupti::kDeviceToHost || copy.direction == cupti::kArrayToHost)
    kind =
        copy.target_memory == cupti::kPageable ? EventKind::copy_to_pageable_host : EventKind::copy_to_host;
  log(work(kind, copy, copy.correlation, copy.bytes));
}

void log_memory(const cupti::Memory& memory) {
  if (memory.memory_kind < cupti::kPinned || memory.memory_kind > cupti::kManaged) return;
  EventKind kind = memory.is_stream_ordered != 0 ? EventKind::pool_allocation : EventKind::allocation;
  if (memory.memory_kind == cupti::kPinned) kind = EventKind::pinned_allocation;
  log({.time = memory.time + clock_offset,
       .start = memory.address,
       .amount = memory.bytes,
       .id = memory.correlation,
       .kind = memory.operation == cupti::kAllocation ? kind : EventKind::release});
  if (memory.is_stream_ordered == 0 || memory.operation != cupti::kAllocation) return;
  log({.time = memory.time + clock_offset,
       .start = memory.pool,
       .amount = memory.pool_bytes,
       .id = memory.correlation,
       .kind = EventKind::pool_size});
}

// A pool grows only in an allocation, whose own record tells of that.
void log_shrinking(const cupti::Pool& pool) {
  if (pool.operation == cupti::kPoolCreated) return;
  log({.time = pool.time + clock_offset,
       .start = pool.address,
       .amount = pool.operation == cupti::kPoolTrimmed ? pool.bytes : 0,
       .kind = EventKind::pool_size});
}

void log_record(const void* record) {
  const std::uint32_t kind = *static_cast<const std::uint32_t*>(record);
  const auto* copy = static_cast<const cupti::Copy*>(record);
  if (lists_launches()) {
    if (kind == cupti::kKernel) list_launch(static_cast<const cupti::Kernel*>(record)->name);
    return;
  }
  if (kind == cupti::kKernel) log_kernel(*static_cast<const cupti::Kernel*>(record));
  if (kind == cupti::kCopy) log_copy(*copy);
  if (kind == cupti::kFill) log(work(EventKind::fill, *copy, copy->correlation, copy->bytes));
  if (kind == cupti::kMemory) log_memory(*static_cast<const cupti::Memory*>(record));
  if (kind == cupti::kPool) log_shrinking(*static_cast<const cupti::Pool*>(record));
  if (kind == cupti::kPeerCopy) {
    log(work(EventKind::copy_on_device, *copy, static_cast<const cupti::PeerCopy*>(record)->correlation,
             copy->bytes));
  }
}

void require_none_dropped(void* context, std::uint32_t stream) {
  std::size_t dropped = 0;
  call("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  if (dropped != 0) throw std::runtime_error{"CUPTI dropped " + std::to_string(dropped) + " of its records"};
}

void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *bytes = *buffer == nullptr ? 0 : kBufferBytes;
  *most_records = 0;
}

void take_buffer(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*bytes*/,
                 std::size_t used) {
  or_log_the_problem([&] {
    const auto next = function<std::uint8_t*, std::size_t, void**>("cuptiActivityGetNextRecord");
    void* record = nullptr;
    for (int status = 0; used != 0 && (status = next(buffer, used, &record)) != cupti::kNoMoreRecords;) {
      check(status, "cuptiActivityGetNextRecord");
      log_record(record);
    }
    require_none_dropped(context, stream);
  });
  std::free(buffer);
}

void stop() {
  or_log_the_problem([] {
    std::uint32_t is_on = 0;
    function<std::uint32_t*, void*, std::uint32_t, std::uint32_t>("cuptiGetCallbackState")(
        &is_on, subscriber, cupti::kDriverDomain, a_logged_call);
    if (is_on == 0) throw std::runtime_error{"another profiler, inside the program, took CUPTI over"};
    call("cuptiActivityFlushAll", cupti::kForcedFlush);
    require_none_dropped(nullptr, 0);
  });
}

// It does not subscribe, so the kit or the program itself still can.
void start_listing() {
  library = load_cupti();
  call("cuptiActivityRegisterCallbacks", &give_buffer, &take_buffer);
  call("cuptiActivityEnable", cupti::kKernel);
  before_the_end([] { or_log_the_problem([] { call("cuptiActivityFlushAll", cupti::kForcedFlush); }); });
}

void start() {
  constexpr std::uint32_t kOn = 1;
  const bool takes_turns = start_turns();
  const bool logs = std::getenv(gate::kTraceFolderVariable) != nullptr;
  if (lists_launches()) {
    start_listing();
    return;
  }
  if (!takes_turns && !logs) return;
  library = load_cupti();
  call("cuptiSubscribe", &subscriber, &on_callback, static_cast<void*>(nullptr));
  std::uint64_t its_time = 0;
  call("cuptiGetTimestamp", &its_time);
  clock_offset = now() - its_time;

  // By name, because each release of CUDA adds versions of these functions.
  const auto name_of = function<std::uint32_t, std::uint32_t, const char**>("cuptiGetCallbackName");
  for (std::uint32_t callback = 1; callback < kMostCallbacks; ++callback) {
    const char* name = nullptr;
    if (name_of(cupti::kDriverDomain, callback, &name) != cupti::kSuccess || name == nullptr) continue;
    if (logs) kind_of_callback.at(callback) = kind_of_call(name);
    if (takes_turns) role_of_callback.at(callback) = role_of(name);
    if (!kind_of_callback.at(callback) && role_of_callback.at(callback) == Role::none) continue;
    call("cuptiEnableCallback", kOn, subscriber, cupti::kDriverDomain, callback);
    a_logged_call = callback;
  }
  if (!logs) return;
  call("cuptiEnableCallback", kOn, subscriber, cupti::kResourceDomain, cupti::kModuleLoaded);
  call("cuptiActivityRegisterCallbacks", &give_buffer, &take_buffer);
  for (const std::uint32_t kind :
       {cupti::kKernel, cupti::kCopy, cupti::kPeerCopy, cupti::kFill, cupti::kMemory, cupti::kPool})
    call("cuptiActivityEnable", kind);
  before_the_end(stop);
}

}  // namespace
}  // namespace kg::trace

// It always succeeds, so that the program runs as it would without us. The log says what went wrong.
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" int InitializeInjection() {
  using namespace kg::trace;
  [[maybe_unused]] static const bool once = [] {
    log(here(EventKind::cuda_started), program_invocation_short_name);
    flush_log();
    or_log_the_problem(start);
    return true;
  }();
  return 1;
}
