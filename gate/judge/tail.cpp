#include "judge/tail.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/decision.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// A host that stalls now and then gives tails of several percent, so only a large one is a finding.
constexpr double kClearlyHeavier = 1.25;

std::string describe(double tail) {
  return fmt::format("some calls are far slower than the median: the mean is {:.2f} times the median", tail);
}

}  // namespace

bool tail_has_grown(const Measured& before, const Measured& now) {
  const double usual = before.counter(kTailCounter);
  // A baseline keeps only the usual tail.
  const double least = now.least_tail > 0 ? now.least_tail : now.counter(kTailCounter);
  return usual > 0 && least > kClearlyHeavier * std::max(usual, 1.0);
}

bool rules_out_a_tail(const Measured& process) {
  const double tail = process.counter(kTailCounter);
  return tail > 0 && tail <= kClearlyHeavier;
}

void judge_tail(Row& row, const Measured& before, const Measured& now, const Conditions& conditions) {
  const double usual = before.counter(kTailCounter);
  const double tail = now.counter(kTailCounter);
  if (usual <= 0 && now.least_tail > kClearlyHeavier * kClearlyHeavier)
    row.add_note(describe(tail) + ", and no reference says whether that is new");
  if (!row.ratio) return;
  if (!tail_has_grown(before, now)) {
    if (usual > 0 && tail > kClearlyHeavier * kClearlyHeavier * usual)
      row.add_note(describe(tail) + ", but not in every process");
    return;
  }
  const double mean_ratio = *row.ratio * tail / usual;
  row.add_note(fmt::format("{} and was {:.2f}, so the mean changed by {}", describe(tail), usual,
                           format_change(mean_ratio)));
  if (row.status == Status::slower || mean_ratio <= std::max(kClearlyHeavier, 1 + row.tolerance)) return;
  // Result files cannot be asked for more, and one stalled process must not fail them.
  constexpr std::size_t kFewestFiles = 3;
  const std::size_t runs = now.runs_us.size();
  const bool is_sure = runs >= kFewestFiles && enough_to_fail(runs, conditions.budget);
  row.status = is_sure ? Status::slower : Status::undecided;
  row.effect = effect_of(row.status);
  row.open = !is_sure && runs < conditions.budget.runs;
}

}  // namespace kg::gate
