#include "judge/without_base.hpp"

#include "judge/decision.hpp"
#include "model/units.hpp"

namespace kg::gate {

void hold_to_paired_tolerance(Verdict& stored, const Policy& policy, const std::string& gpu) {
  bool is_any_left = false;
  for (Row& row : stored.benchmarks) {
    const Limits limits = policy.limits(row.name, gpu);
    if (row.effect != Effect::pass || !row.new_us || row.waived || !limits.gate_pairs) continue;
    const double before_us = row.baseline_us.value_or(0);
    const double most_us = (row.ratio.value_or(1) - 1 + row.margin) * before_us;
    if (row.ratio && row.gated && most_us <= paired_allowance_us(before_us, limits)) continue;
    row.status = Status::undecided;
    row.effect = Effect::undecided;
    row.add_note("its baseline cannot rule out the paired tolerance of " +
                 format_percent(limits.tolerance_in_pairs()));
    is_any_left = true;
  }
  if (!is_any_left) return;
  stored.steps.insert(stored.steps.begin(),
                      {.effect = Effect::undecided, .note = "Compare with a base that builds and runs."});
}

}  // namespace kg::gate
