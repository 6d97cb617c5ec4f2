// What a trace counts. docs/tracing.md defines each.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kg::gate {

// What a traced benchmark's time goes into, apart from its kernels.
inline constexpr const char* kIdleGaps = "idle gaps";
inline constexpr const char* kToHost = "copies to the host";
inline constexpr const char* kToDevice = "copies to the device";
inline constexpr const char* kOnDevice = "copies on the device";
inline constexpr const char* kFills = "fills of memory";

enum class Count : std::uint8_t {
  waits,
  allocations,
  pool_allocations,
  launches,
  graph_launches,
  copies_to_host,
  bytes_to_host,
  copies_to_device,
  bytes_to_device,
  copies_on_device,
  bytes_on_device,
  fills,
  peak_device_bytes,
};

struct CountWords {
  const char* counter;
  const char* one;  // null for bytes
  const char* many;
  const char* costs;  // where more of it loses time
};

// In the order of Count.
inline constexpr std::array<CountWords, 13> kCounts{{
    {"waits", "wait", "waits", kIdleGaps},
    {"allocations", "allocation", "allocations", kIdleGaps},
    {"pool_allocations", "allocation from a pool", "allocations from a pool", kIdleGaps},
    {"launches", "launch", "launches", kIdleGaps},
    {"graph_launches", "graph launch", "graph launches", kIdleGaps},
    {"copies_to_host", "copy to the host", "copies to the host", kToHost},
    {"bytes_to_host", nullptr, "copied to the host", kToHost},
    {"copies_to_device", "copy to the device", "copies to the device", kToDevice},
    {"bytes_to_device", nullptr, "copied to the device", kToDevice},
    {"copies_on_device", "copy on the device", "copies on the device", kOnDevice},
    {"bytes_on_device", nullptr, "copied on the device", kOnDevice},
    {"fills", "fill", "fills", kFills},
    {"peak_device_bytes", nullptr, "peak device memory", ""},
}};

// A count is the mean of a range's passes. Where they differ, this counter holds the highest.
std::string most_of(std::string_view counter);
// Either of the two.
bool is_traced_count(std::string_view counter);

bool is_in_bytes(std::string_view counter);

// "3", "0.25", and "67.11 MB" for a counter whose name says that it is of bytes.
std::string format_count(std::string_view counter, double value);

}  // namespace kg::gate
