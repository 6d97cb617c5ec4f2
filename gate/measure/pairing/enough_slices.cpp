#include "measure/pairing/enough_slices.hpp"

#include "model/run.hpp"
#include "model/statistics.hpp"

namespace kg::gate {

bool has_enough_slices(const std::vector<double>& changes, std::size_t samples,
                       std::chrono::steady_clock::duration elapsed, double tolerance) {
  if (changes.size() < 3) return false;
  // More would not help, because processes differ by more than this.
  const bool is_precise = error_of_median(changes) <= tolerance / 10;
  // As many as a process takes alone, or a call that is slow one time in ten would never be met.
  if (samples < kRepetitions) return false;
  constexpr std::chrono::milliseconds kLongest{120};
  return elapsed > kLongest || (changes.size() >= 5 && is_precise) || changes.size() >= 30;
}

}  // namespace kg::gate
