// What `kernelgate race`, its library in the test's process and its patch on the device agree on.
// nvcc compiles this on the user's machine, so it stays plain.
#pragma once

#include <cstdint>

namespace kg::gate {

// The folder of one run. The library reads the schedule there, and writes what it saw.
inline constexpr const char* kRaceFolderVariable = "KERNELGATE_RACE_FOLDER";
inline constexpr const char* kPatchVariable = "KERNELGATE_RACE_PATCH";
inline constexpr const char* kSanitizerLibraryVariable = "KERNELGATE_RACE_SANITIZER";
// Set if code without line information is to be patched too.
inline constexpr const char* kPatchAllVariable = "KERNELGATE_RACE_ALL";
// A list of ScheduledDelay. Without this file, the run only finds out which sites are reached.
inline constexpr const char* kScheduleFile = "schedule";
inline constexpr const char* kActivityExtension = ".activity";

inline constexpr std::uint32_t kInstructionBytes = 16;

// A site is an instruction at which a warp can be made to wait.
enum class SiteKind : std::uint8_t { unreached, access, shared_load, shared_store, barrier };

enum class DelayKind : std::uint8_t {
  // Some warps pass the sites only in the last eighth of each period. So however often they meet one, a
  // kernel takes at most eight times as long, plus a period.
  warps,
  // A load from shared memory overtakes another lane's store, if the warp has not synchronised since.
  lanes,
  // The stream waits before the launch or copy.
  stream
};

struct Delay {
  DelayKind kind = DelayKind::warps;
  std::uint32_t first = 0;  // the offsets of its first and last site in the kernel
  std::uint32_t last = 0;
  std::uint32_t nanoseconds = 0;  // the period, which is a power of two, or the stream's wait
  // A bit for each warp of a block, or for each stream in the order of first use, modulo 32.
  std::uint32_t slow = 0;
  std::uint32_t one_block_in = 1;
  std::uint32_t salt = 0;  // picks those blocks
};

// The delays of one target take turns: each `every`-th of its launches or calls gets the next.
struct ScheduledDelay {
  std::uint64_t target = 0;
  std::uint64_t every = 1;
  Delay delay;
};

// A thread's latest store to shared memory.
struct LastStore {
  std::uint32_t address;
  std::uint32_t bytes;  // 0 once the warp has synchronised
  std::uint32_t is_undone;
  std::uint8_t other[16];  // NOLINT(modernize-avoid-c-arrays): the value that is not in memory now
};

inline constexpr std::uint32_t kThreadsInABlock = 1024;

// In relocatable code, a device function lies apart from the kernel that calls it. Its sites are given
// offsets after the kernel's own.
struct Callee {
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  std::uint32_t offset = 0;
};

struct KernelPlace {
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;  // all code that is in no known function counts as one site at this offset
  std::uint32_t count_of_callees = 0;
  const Callee* callees = nullptr;  // by their addresses
};

// What the patch is given for one launch.
struct Orders {
  KernelPlace code;
  Delay delay;
  SiteKind* reached = nullptr;  // if set, nothing waits, and each site up to delay.last is marked here
  LastStore* stores = nullptr;  // for DelayKind::lanes: one for each thread of the first block
};

}  // namespace kg::gate
