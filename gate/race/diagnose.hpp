// From one failure under delays to its cause: the fewest sites that bring it back, or something else.
#pragma once

#include <functional>
#include <optional>

#include "model/race.hpp"

namespace kg::gate {

// Without a schedule, the test runs as it is. With an empty one, it is patched and nothing waits.
using Treatment = std::optional<Schedule>;
// For each treatment, what the test printed if it failed.
using Failures = std::vector<std::optional<std::string>>;
using RunEach = std::function<Failures(const std::vector<Treatment>&, std::size_t at_once)>;

// A stretch of a kernel, or a call.
struct Place {
  std::uint64_t target = 0;
  DelayKind kind = DelayKind::warps;
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  auto operator<=>(const Place&) const = default;
};

struct Diagnosis {
  enum class Kind : std::uint8_t {
    race,
    fails_without_delays,
    fails_in_company,  // copies of the test get in each other's way
    not_repeated
  };

  Kind kind = Kind::not_repeated;
  std::vector<Place> places;  // none if the race could not be narrowed down to a few sites
  std::string output;         // of the latest failure
};

Diagnosis diagnose(Schedule failing, std::string output, const Activity& activity, const RunEach& run_each,
                   std::size_t at_once);

}  // namespace kg::gate
