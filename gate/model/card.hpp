// What the driver says of a card.
#pragma once

#include <cstdint>
#include <optional>

#include "model/environment.hpp"

namespace kg::gate {

struct Card {
  Environment identity;
  int cuda_level = 0;  // the newest CUDA that the driver runs: 13000 for 13.0. 0 if unknown.
  std::string nvml_problem;
  bool driver_mismatch = false;
  std::optional<unsigned> processes;
  std::optional<unsigned> utilization;
  std::optional<unsigned> sm_clock_mhz;
  std::uint64_t throttle_reasons = 0;
  bool exclusive = false;  // only one process at a time can have a context
  bool sleeps = false;     // without persistence mode, the driver starts the card anew for each look at it

  // With its prefix, as CUDA_VISIBLE_DEVICES takes it.
  [[nodiscard]] std::string uuid() const { return value_of(identity, "gpu_uuid"); }
  [[nodiscard]] std::string name() const { return value_of(identity, "gpu_name"); }
};

// The visible cards, or why there is none.
struct Probe {
  std::vector<Card> cards;
  std::string problem;
};

}  // namespace kg::gate
