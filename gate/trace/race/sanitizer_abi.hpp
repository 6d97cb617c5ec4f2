// The numbers and layouts of Compute Sanitizer's API that the library uses, so that it builds without a
// toolkit. Newer releases only add fields at their end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kg::trace::sanitizer {

inline constexpr std::uint32_t kDriverDomain = 1;
inline constexpr std::uint32_t kResourceDomain = 3;
inline constexpr std::uint32_t kSynchronizeDomain = 4;
inline constexpr std::uint32_t kLaunchDomain = 5;
inline constexpr std::uint32_t kGraphDomain = 10;

inline constexpr std::uint32_t kContextEnds = 4;
inline constexpr std::uint32_t kModuleLoaded = 9;
inline constexpr std::uint32_t kModuleEnds = 10;
inline constexpr std::uint32_t kLaunchBegins = 1;
inline constexpr std::uint32_t kNodeBegins = 4;
inline constexpr std::uint32_t kOnReturn = 1;
inline constexpr std::uint32_t kKernelNode = 0;
inline constexpr std::uint32_t kCopyNode = 1;
inline constexpr std::uint32_t kFillNode = 2;

enum class Instruction : std::uint8_t {
  block_exit = 2,
  global_access = 3,
  shared_access = 4,
  barrier = 6,
  warp_sync = 7,
  shuffle = 8,
  memory_barrier_object = 13,
  asynchronous_copy = 14,
  remote_shared_access = 17,
  matrix_access = 19,
  cluster_barrier = 21
};

struct Call {
  std::uint32_t site;
  const char* function;
  const void* parameters;
  const int* result;
  const char* symbol;
};

struct Module {
  void* context;
  void* module;
  std::size_t bytes;
  const char* cubin;
};

struct Launch {
  void* context;
  void* stream;
  void* stream_handle;
  void* module;
  void* function;
  const char* symbol;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::array<std::uint32_t, 3> cluster;
  std::uint64_t grid_id;
  void* handle;
};

struct Node {
  void* graph;
  std::uint32_t launch_id;
  void* node;
  std::uint32_t type;
  Launch launch;
};

}  // namespace kg::trace::sanitizer
