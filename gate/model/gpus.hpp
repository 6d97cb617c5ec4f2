// What the gate knows of GPUs by name and by compute capability. A card that is not listed works too.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace kg::gate {

// A model that has a preset.
struct GpuModel {
  std::string_view key;  // the preset's name, and the folder under baselines/
  int capability;
  bool code_runs_on_newer_cards;  // sm_90a code does not
};

std::span<const GpuModel> gpu_models();
// Null if there is no such preset.
const GpuModel* find_gpu_model(std::string_view key);

// 90 for "sm_90a".
int capability_of(const std::string& architecture);

struct Multiprocessor {
  int warps;
  int blocks;
  int shared_kib;
  int reserved_shared_bytes;  // for each block
};

bool has_known_limits(int capability);
// An unknown capability gets Hopper's limits.
Multiprocessor multiprocessor_of(int capability);

// How many blocks of a kernel one SM holds, if only one of its resources counted.
struct BlockLimits {
  int by_threads;  // or by the most blocks that it takes
  int by_registers;
  int by_shared_memory;

  [[nodiscard]] int least() const { return std::min({by_threads, by_registers, by_shared_memory}); }
};

BlockLimits blocks_that_fit(int registers, int shared_bytes, int threads, int capability);

}  // namespace kg::gate
