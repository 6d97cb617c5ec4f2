#include "trace/race/streams.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

namespace kg::trace {
namespace {

// Where each function has its stream among its parameters, in bytes.
constexpr std::array<std::pair<std::string_view, std::size_t>, 17> kPlaceOfStream{{
    {"cuLaunchKernel", 40},
    {"cuLaunchCooperativeKernel", 40},
    {"cuLaunchKernelEx", 32},  // in its configuration
    {"cuGraphLaunch", 8},
    {"cuMemcpyAsync", 24},
    {"cuMemcpyHtoDAsync_v2", 24},
    {"cuMemcpyDtoHAsync_v2", 24},
    {"cuMemcpyDtoDAsync_v2", 24},
    {"cuMemcpyPeerAsync", 40},
    {"cuMemcpy2DAsync_v2", 8},
    {"cuMemcpy3DAsync_v2", 8},
    {"cuMemsetD8Async", 24},
    {"cuMemsetD16Async", 24},
    {"cuMemsetD32Async", 24},
    {"cuMemsetD2D8Async", 40},
    {"cuMemsetD2D16Async", 40},
    {"cuMemsetD2D32Async", 40},
}};

// These use the default stream, and may return before their work is done.
constexpr std::array<std::string_view, 13> kWithoutAStream{
    "cuMemcpy",        "cuMemcpyHtoD_v2",        "cuMemcpyDtoD_v2", "cuMemcpyPeer",
    "cuMemcpy2D_v2",   "cuMemcpy2DUnaligned_v2", "cuMemcpy3D_v2",   "cuMemsetD8_v2",
    "cuMemsetD16_v2",  "cuMemsetD32_v2",         "cuMemsetD2D8_v2", "cuMemsetD2D16_v2",
    "cuMemsetD2D32_v2"};

void* pointer_at(const void* bytes, std::size_t place) {
  void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), static_cast<const std::byte*>(bytes) + place, sizeof pointer);
  return pointer;
}

void* as_pointer(std::uintptr_t number) {
  return reinterpret_cast<void*>(number);  // NOLINT(performance-no-int-to-ptr): the driver's form
}

void sleep_for(void* nanoseconds) {
  std::this_thread::sleep_for(std::chrono::nanoseconds{reinterpret_cast<std::uintptr_t>(nanoseconds)});
}

}  // namespace

std::optional<QueuedWork> work_queued_by(const sanitizer::Call& call) {
  constexpr std::string_view kPerThread = "_ptsz";
  constexpr std::uintptr_t kPerThreadStream = 2;
  if (call.function == nullptr || call.parameters == nullptr) return std::nullopt;
  std::string_view function = call.function;
  const bool is_per_thread = function.ends_with(kPerThread) || function.ends_with("_ptds");
  if (is_per_thread) function.remove_suffix(kPerThread.size());
  void* default_stream = is_per_thread ? as_pointer(kPerThreadStream) : nullptr;
  const std::string plain_name{function.substr(0, function.find('_'))};
  if (std::ranges::count(kWithoutAStream, function) != 0) return QueuedWork{plain_name, default_stream};
  for (const auto& [name, place] : kPlaceOfStream) {
    if (name != function) continue;
    const void* holder = name == "cuLaunchKernelEx" ? pointer_at(call.parameters, 0) : call.parameters;
    if (holder == nullptr) return std::nullopt;
    void* stream = pointer_at(holder, place);
    const bool has_a_symbol = name.starts_with("cuLaunch") && call.symbol != nullptr;
    return QueuedWork{has_a_symbol ? call.symbol : plain_name, stream == nullptr ? default_stream : stream};
  }
  return std::nullopt;
}

bool is_being_captured(const Functions& driver, void* stream) {
  int state = 0;
  return driver.status_of("cuStreamIsCapturing", stream, &state) != 0 || state != 0;
}

// On the host, so that it takes no room on the card from a cooperative launch.
void delay_stream(const Functions& driver, void* stream, std::uint32_t nanoseconds) {
  // If this fails, so will the program's own call, and that is the program's business.
  static_cast<void>(driver.status_of("cuLaunchHostFunc", stream, &sleep_for, as_pointer(nanoseconds)));
}

}  // namespace kg::trace
