// Times a workload on fresh inputs, and checks that the times are those of the work.
#pragma once

#include <optional>
#include <set>
#include "check/rig.hpp"
#include "kernelgate/bench/timer.hpp"

namespace kg::detail {

class TimedWorkload {
 public:
  TimedWorkload(const Workload& workload, Mode mode);

  // Seconds for one launch, on inputs that it has not seen if its buffers allow that.
  double sample() { return sample_on(++newest_draw_); }

  // A few single launches, prepared as samples are. Under kernelgate's tracer each is a range for that
  // benchmark.
  void launch_singly(const std::string& name);

  // The part of the check that needs the card alone. Returns the checksum of the results, or "" if they have
  // none. `verified` are those of other processes whose results were right.
  std::string launch_for_check(const std::set<std::string>& verified);
  // The slow part, with the reference. Nothing if the results had a verified checksum.
  std::optional<Check> finish_check();

 private:
  Launch drawing();
  double sample_on(std::uint64_t draw);
  Check times_repeated_inputs_alike();
  Check leaves_the_device_idle();
  void sample_for_check();
  void launch_plainly();
  [[nodiscard]] std::string checksum() const;
  Check name_the_fault(const Check& wrong);
  Check name_a_cache(const Check& wrong);

  const Workload& workload_;
  Mode mode_;
  Rig rig_;
  std::uint64_t newest_draw_ = 1;
  std::uint64_t draw_ = newest_draw_;
  // No launch has met it before, not even one in the workload's constructor. Each process starts with the
  // same.
  std::uint64_t draw_of_the_check_ = std::uint64_t{1} << 62U;
  Timer timer_;
  std::optional<Check> of_the_times_;  // set by launch_for_check()
  std::uint64_t timed_fingerprint_ = 0;
  bool had_results_ = false;
};

}  // namespace kg::detail
