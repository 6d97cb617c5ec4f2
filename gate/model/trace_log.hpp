// What the tracer, inside each process of a traced command, writes for kernelgate to read. The two are
// installed together and the files are temporary, so the layout has no version. A launch takes 96 bytes.
#pragma once

#include <array>
#include <cstdint>

namespace kg::gate {

// The folder for the logs, and for the machine code that the processes load.
inline constexpr const char* kTraceFolderVariable = "KERNELGATE_TRACE_FOLDER";
// The driver loads the library that this names.
inline constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";
// The cards that the whole command sees, as CUDA_VISIBLE_DEVICES names them. A process of it may see fewer.
inline constexpr const char* kTracedCardsVariable = "KERNELGATE_TRACED_CARDS";
// If this is set, the kit and the Python package time nothing. They make a fixed number of single launches,
// and under the tracer mark each with a range, whose name is the prefix and the benchmark's.
inline constexpr const char* kSingleLaunchesVariable = "KERNELGATE_SINGLE_LAUNCHES";
inline constexpr const char* kKitsRangePrefix = "one launch of ";
// Names a file to lock. Python's processes start together, and make their single launches one after the
// other.
inline constexpr const char* kLaunchLockVariable = "KERNELGATE_LAUNCH_LOCK";
inline constexpr const char* kLogExtension = ".log";
inline constexpr const char* kCodeExtension = ".cubin";
// Of all processes together. A launch takes two.
inline constexpr std::uint64_t kMostEvents = 20'000'000;

enum class EventKind : std::uint8_t {
  // About the process. Texts are numbered in their order, and `amount` names one.
  text,          // `amount` bytes follow, in the room of as many events as they need
  cuda_started,  // names the process
  problem,
  python_library,    // the path of one that was loaded
  memory_is_hidden,  // in an allocator's cache that cannot be watched
  process_ended,
  range_began,  // with no thread if any thread may end it, and with the main thread in `end`
  range_ended,
  pause,  // of `amount` nanoseconds, for the other side's turn
  // Calls to the driver that succeeded. `id` joins each to what it caused.
  launch_call,
  graph_launch_call,
  wait_call,
  copy_call,  // or a fill
  blocking_copy_call,
  virtual_memory_call,
  capture_began,
  capture_ended,
  other_call,
  // Work on the GPU. `amount` is bytes, or a kernel's text: a LaunchShape and then its symbol.
  kernel,
  copy_to_device,
  copy_to_host,
  copy_to_pageable_host,
  copy_on_device,
  fill,
  // `amount` bytes at the address in `start`.
  allocation,
  pool_allocation,
  pinned_allocation,
  release,
  pool_size,  // what that pool holds now, used or not
  // A block inside an allocation, which PyTorch's cache hands out or takes back.
  cache_allocation,
  cache_release,
};

// Times are nanoseconds of the monotonic clock.
struct Event {
  std::uint64_t time = 0;
  std::uint64_t start = 0;  // of work on the GPU; 0 if that had not ended
  std::uint64_t end = 0;
  std::uint64_t amount = 0;
  std::uint32_t id = 0;
  std::uint32_t thread = 0;
  EventKind kind = EventKind::other_call;
  std::uint8_t card = 0;  // that work ran on

  [[nodiscard]] bool is_call() const { return kind >= EventKind::launch_call && kind < EventKind::kernel; }
  [[nodiscard]] bool is_work() const { return kind >= EventKind::kernel && kind < EventKind::allocation; }
  [[nodiscard]] bool is_about_memory() const { return kind >= EventKind::allocation; }
};

constexpr std::uint64_t events_for_text(std::uint64_t bytes) {
  return (bytes + sizeof(Event) - 1) / sizeof(Event);
}

struct LaunchShape {
  std::array<std::int32_t, 3> grid{};
  std::array<std::int32_t, 3> block{};
  std::int32_t registers = 0;
  std::int32_t local_bytes = 0;
  std::int32_t shared_bytes = 0;
};

}  // namespace kg::gate
