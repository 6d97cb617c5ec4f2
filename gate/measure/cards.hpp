// Finds the card that a build expects, and tells whether it is fit to be timed.
#pragma once

#include <optional>

#include "model/suite.hpp"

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

  // With its prefix, as CUDA_VISIBLE_DEVICES takes it.
  [[nodiscard]] std::string uuid() const { return value_of(identity, "gpu_uuid"); }
  [[nodiscard]] std::string name() const { return value_of(identity, "gpu_name"); }
};

// What `kernelgate probe` prints. It loads the driver, which can hang, so others run it as a child with a
// time limit.
std::string probe_cards();

enum class Purpose : std::uint8_t { correctness, timing };

// The visible cards that suit the build. Throws Stop, naming what was expected and what was found, if there
// is none.
std::vector<Card> find_cards(const Suite& suite, Purpose purpose);

// Who else uses the card, or "". It waits a moment for the load of our own last process to fade.
std::string other_users(const Card& card);

// CTest's resource specification for the cards that suit the build, and the way back from a test's share to
// its card.
std::string resource_specification(const Suite& suite);
std::optional<std::string> card_given_by_ctest();

}  // namespace kg::gate
