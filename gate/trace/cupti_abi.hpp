// The numbers and the layouts of CUPTI that the tracer uses, so that it builds without a toolkit and serves
// CUPTI 12 and 13 alike. Newer records only add fields at their end. The tests' stand-in for CUPTI is built
// from NVIDIA's headers, and so holds these to them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kg::trace::cupti {

inline constexpr int kSuccess = 0;
inline constexpr int kNoMoreRecords = 12;
inline constexpr int kHasASubscriber = 39;
inline constexpr std::uint32_t kForcedFlush = 1;

inline constexpr std::uint32_t kDriverDomain = 1;
inline constexpr std::uint32_t kResourceDomain = 3;
inline constexpr std::uint32_t kModuleLoaded = 6;
inline constexpr std::uint32_t kOnReturn = 1;

struct Call {
  std::uint32_t site;
  const char* function;
  const void* parameters;
  const int* result;
  const char* symbol;
  void* context;
  std::uint32_t context_id;
  std::uint64_t* scratch;
  std::uint32_t correlation;
};

struct Module {
  std::uint32_t id;
  std::size_t bytes;
  const char* cubin;
};

struct Resource {
  void* context;
  void* stream;
  const Module* module;
};

inline constexpr std::uint32_t kCopy = 1;
inline constexpr std::uint32_t kFill = 2;
inline constexpr std::uint32_t kKernel = 10;  // the kind that leaves kernels concurrent
inline constexpr std::uint32_t kPeerCopy = 22;
inline constexpr std::uint32_t kMemory = 49;
inline constexpr std::uint32_t kPool = 50;

struct Kernel {
  std::uint32_t kind;
  std::uint16_t cache_settings;
  std::uint16_t registers;
  std::uint64_t global_cache_settings;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t children_end;
  std::array<std::uint32_t, 3> device_context_and_stream;
  std::array<std::int32_t, 3> grid;
  std::array<std::int32_t, 3> block;
  std::int32_t static_shared_bytes;
  std::int32_t dynamic_shared_bytes;
  std::int32_t local_bytes;
  std::uint32_t all_local_bytes;
  std::uint32_t correlation;
  std::int64_t grid_id;
  const char* name;
};

inline constexpr std::uint8_t kHostToDevice = 1;
inline constexpr std::uint8_t kDeviceToHost = 2;
inline constexpr std::uint8_t kHostToArray = 3;
inline constexpr std::uint8_t kArrayToHost = 4;
inline constexpr std::uint8_t kHostToHost = 9;
inline constexpr std::uint8_t kPageable = 1;

// A fill is laid out alike, with its value in place of the direction.
struct Copy {
  std::uint32_t kind;
  std::uint8_t direction;
  std::uint8_t source_memory;
  std::uint8_t target_memory;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::array<std::uint32_t, 3> device_context_and_stream;
  std::uint32_t correlation;
};

struct PeerCopy {
  Copy copy;  // whose correlation is the source's device here
  std::array<std::uint32_t, 3> other_ends;
  std::uint32_t correlation;
};

inline constexpr std::uint32_t kAllocation = 1;
inline constexpr std::uint32_t kPinned = 2;
inline constexpr std::uint32_t kManaged = 5;  // later kinds are a module's own variables

struct Memory {
  std::uint32_t kind;
  std::uint32_t operation;
  std::uint32_t memory_kind;
  std::uint32_t correlation;
  std::uint64_t address;
  std::uint64_t bytes;
  std::uint64_t time;
  std::uint64_t caller;
  std::array<std::uint32_t, 4> process_device_context_and_stream;
  const char* name;
  std::uint32_t is_stream_ordered;
  std::uint64_t pool_type;
  std::uint64_t pool;
  std::uint64_t release_threshold;
  std::uint64_t pool_bytes;
};

inline constexpr std::uint32_t kPoolCreated = 1;
inline constexpr std::uint32_t kPoolTrimmed = 3;

struct Pool {
  std::uint32_t kind;
  std::uint32_t operation;
  std::array<std::uint32_t, 4> type_correlation_process_and_device;
  std::uint64_t bytes_to_keep;
  std::uint64_t address;
  std::uint64_t bytes;
  std::uint64_t release_threshold;
  std::uint64_t time;
};

}  // namespace kg::trace::cupti
