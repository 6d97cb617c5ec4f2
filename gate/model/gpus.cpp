#include "model/gpus.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

namespace kg::gate {
namespace {

constexpr std::array<GpuModel, 5> kModels{
    {{"t4", 75, true}, {"l4", 89, true}, {"a100", 80, true}, {"h100", 90, false}, {"h200", 90, false}}};

constexpr Multiprocessor kHopper{64, 32, 228, 1024};

// From the CUDA programming guide's table of compute capabilities.
std::optional<Multiprocessor> known_multiprocessor(int capability) {
  switch (capability) {
    case 50:
    case 53:
    case 60:
    case 62: return {{64, 32, 64, 0}};
    case 52:
    case 61:
    case 70:
    case 72: return {{64, 32, 96, 0}};
    case 75: return {{32, 16, 64, 0}};
    case 80: return {{64, 32, 164, 1024}};
    case 86:
    case 88: return {{48, 16, 100, 1024}};
    case 87: return {{48, 16, 164, 1024}};
    case 89:
    case 120:
    case 121: return {{48, 24, 100, 1024}};
    case 90:
    case 100:
    case 103: return kHopper;
    case 101:
    case 110: return {{48, 24, 228, 1024}};
    default: return std::nullopt;
  }
}

int round_up(int value, int step) {
  return (value + step - 1) / step * step;
}

}  // namespace

std::span<const GpuModel> gpu_models() {
  return kModels;
}

const GpuModel* find_gpu_model(std::string_view key) {
  const auto* found = std::ranges::find(kModels, key, &GpuModel::key);
  return found == kModels.end() ? nullptr : found;
}

int capability_of(const std::string& architecture) {
  return static_cast<int>(std::strtol(architecture.c_str() + architecture.find('_') + 1, nullptr, 10));
}

bool has_known_limits(int capability) {
  return known_multiprocessor(capability).has_value();
}

Multiprocessor multiprocessor_of(int capability) {
  return known_multiprocessor(capability).value_or(kHopper);
}

BlockLimits blocks_that_fit(int registers, int shared_bytes, int threads, int capability) {
  // Each quarter of an SM has 16,384 registers, and gives them to a warp 256 at a time.
  constexpr int kQuarters = 4;
  constexpr int kRegistersPerQuarter = 16384;
  const Multiprocessor sm = multiprocessor_of(capability);
  const int block_warps = round_up(std::max(threads, 1), 32) / 32;
  const int warps_by_registers =
      kQuarters * (kRegistersPerQuarter / round_up(32 * std::clamp(registers, 1, 1024), 256));
  const int block_shared = round_up(std::max(std::min(shared_bytes, 1 << 30) + sm.reserved_shared_bytes, 1),
                                    sm.reserved_shared_bytes == 0 ? 256 : 128);
  return {std::min(sm.blocks, sm.warps / block_warps), warps_by_registers / block_warps,
          sm.shared_kib * 1024 / block_shared};
}

}  // namespace kg::gate
