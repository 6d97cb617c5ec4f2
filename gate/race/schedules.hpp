// Which delays a test gets, run after run.
//
// Only one stretch of a kernel is delayed in a launch, and only for some warps, because delays at several
// places tend to cancel. Each launch of a run tries another. The stretches between barriers come first, and
// then each site by itself. Within each, the code that changed comes first.
#pragma once

#include <functional>
#include <optional>
#include <random>

#include "model/race.hpp"

namespace kg::gate {

enum class Effort : std::uint8_t {
  quick,    // each stretch, and each site near a changed line
  thorough  // each site too, and all of it twice
};

enum class Interest : std::uint8_t { near_a_changed_line, in_a_changed_file, usual, none };
// Of a site, or with offset 0 of a call.
using InterestIn = std::function<Interest(const Target& target, std::uint32_t offset)>;

class Schedules {
 public:
  // What is of no interest is never delayed.
  Schedules(const Activity& activity, const InterestIn& interest_in, std::uint64_t seed, Effort effort);

  // How many runs that effort takes. 0 if there is nothing to delay.
  [[nodiscard]] std::size_t runs_needed() const { return runs_needed_; }
  Schedule next();

 private:
  struct Plan {
    std::uint64_t key = 0;
    std::uint64_t uses = 0;
    std::vector<Delay> delays;
    std::size_t next = 0;
  };

  void plan_kernel(const Target& kernel, const InterestIn& interest_in, Effort effort);
  void add_kernels(Schedule& schedule);
  void add_calls(Schedule& schedule);

  std::mt19937_64 random_;
  std::vector<Plan> kernels_;
  std::vector<Plan> calls_;
  std::optional<std::uint64_t> graphs_;  // the key of their launches
  std::size_t stream_patterns_ = 1;
  std::size_t runs_ = 0;
  std::size_t runs_needed_ = 0;
};

}  // namespace kg::gate
