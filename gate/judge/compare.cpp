#include "judge/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/causes.hpp"
#include "judge/decision.hpp"
#include "judge/ratios.hpp"
#include "judge/statistics.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

using Rule = Decision (*)(const Measured&, const Measured&, const Limits&, std::size_t);

// One comparison: of runs with a stored baseline, or with a baseline made of the runs paired with them.
class Judge {
 public:
  Judge(const std::vector<Run>& runs, const Policy& policy, Conditions conditions, bool paired)
      : runs_(runs),
        policy_(policy),
        conditions_(std::move(conditions)),
        paired_(paired),
        measured_(combine(runs)) {
    for (const Run& run : runs) environment_.insert(run.environment.begin(), run.environment.end());
    if (conditions_.gpu.empty()) conditions_.gpu = gpu_key(environment_);
  }

  Verdict judge(const std::optional<Baseline>& baseline) {
    verdict_.partial = static_cast<bool>(conditions_.selected);
    verdict_.setups.push_back(
        {.measured = environment_, .baseline = baseline ? baseline->environment : Environment{}});
    if (baseline && conditions_.gpu.empty()) conditions_.gpu = gpu_key(baseline->environment);
    check_environment(baseline);
    conditions_.suite_size = std::max(conditions_.suite_size, measured_.size());

    for (const auto& [name, measured] : measured_) {
      if (is_selected(name)) {
        verdict_.benchmarks.push_back(judge_benchmark(name, measured, baseline ? &*baseline : nullptr));
      }
    }
    if (baseline) add_missing(*baseline);
    verdict_.rules = judge_rules(runs_, measured_, policy_, conditions_);
    conclude();
    verdict_.label(conditions_.gpu, "");
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] bool is_selected(const std::string& name) const {
    return !conditions_.selected || conditions_.selected(name);
  }

  void check_environment(const std::optional<Baseline>& baseline) {
    if (!baseline) {
      if (conditions_.card_has_baselines) return;
      verdict_.add_finding(Effect::undecided, "There is no baseline for this GPU, so no time was judged.",
                           "Record one: " + conditions_.record_command);
      return;
    }
    for (const Run& run : runs_) {
      const auto hardware = hardware_differences(baseline->environment, run.environment);
      if (hardware.empty()) continue;
      same_hardware_ = false;
      verdict_.add_finding(
          Effect::undecided,
          "The baseline is from other hardware, so no time was judged: " + join(hardware) + ".",
          "Use the baseline's GPU, or record a baseline for this one: " + conditions_.record_command);
      return;
    }
    std::set<std::string> changes;
    for (const Run& run : runs_) {
      for (const auto differences : {software_differences, flag_differences}) {
        for (const std::string& change : differences(baseline->environment, run.environment)) {
          changes.insert(change);
        }
      }
    }
    if (!changes.empty()) {
      verdict_.add_finding(Effect::pass,
                           "Changed since the baseline: " + join({changes.begin(), changes.end()}) + ".");
    }
    if (!environment_.contains("gpu_name") || !baseline->environment.contains("gpu_name")) {
      verdict_.add_finding(
          Effect::pass, fmt::format("The {} no GPU, so it is taken on trust that the model is the same.",
                                    environment_.contains("gpu_name") ? "baseline names" : "results name"));
    }
  }

  [[nodiscard]] bool differs_from(const Environment& old, const std::string& key) const {
    return std::ranges::any_of(runs_, [&](const Run& run) {
      return std::ranges::any_of(software_differences(old, run.environment),
                                 [&](const std::string& change) { return change.starts_with(key); });
    });
  }

  Row judge_benchmark(const std::string& name, const Measured& measured, const Baseline* baseline) {
    Row row{{.name = name}};
    row.source = measured.source;
    Limits limits = policy_.limits(name, conditions_.gpu);
    limits.tolerance = conditions_.tolerance.value_or(limits.tolerance);
    const Entry* entry =
        baseline != nullptr && baseline->benchmarks.contains(name) ? &baseline->benchmarks.at(name) : nullptr;
    const bool had_time = entry != nullptr && entry->measured.ending == Ending::timed;

    if (measured.ending == Ending::error) {
      set_status(row, Status::error, measured.message);
      return row;
    }
    if (measured.ending == Ending::skipped) {
      // Another toolkit may lack the feature. Otherwise a skip must not replace a time without the policy's
      // leave.
      const bool replaces_time =
          had_time && same_hardware_ && !differs_from(baseline->environment_of(*entry), "toolkit_version");
      judge_skip(row, measured, replaces_time && !limits.may_skip);
      return row;
    }

    row.new_us = median(measured.runs_us);
    row.new_runs_us = measured.runs_us;
    row.counters = measured.counters;
    if (!same_hardware_) {
      set_status(row, Status::undecided, "");
    } else if (!had_time) {
      set_status(row, Status::added, "");
    } else if (!entry->measured.mode.empty() && !measured.mode.empty() &&
               entry->measured.mode != measured.mode) {
      set_status(row, Status::missing,
                 fmt::format("the baseline timed it {}, and it is now timed {}", entry->measured.mode,
                             measured.mode));
    } else {
      judge_time(row, measured, *baseline, *entry, limits);
    }
    return row;
  }

  static void set_status(Row& row, Status status, const std::string& note) {
    row.status = status;
    row.effect = effect_of(status);
    row.add_note(note);
  }

  static void judge_skip(Row& row, const Measured& measured, bool replaces_time) {
    const bool declared = measured.message.find_first_not_of(" \t\n") != std::string::npos;
    set_status(row, Status::skipped, declared ? measured.message : "no reason was given");
    if (replaces_time) {
      row.add_note(R"(the baseline has a time for it, and the policy does not say "may_skip")");
    }
    if (!declared || replaces_time) row.effect = Effect::fail;
  }

  void judge_time(Row& row, const Measured& measured, const Baseline& baseline, const Entry& entry,
                  const Limits& limits) {
    const Rule rule = paired_ ? decide_paired : decide;
    const Decision decision = rule(entry.measured, measured, limits, conditions_.suite_size);
    fill_row(row, decision);
    row.baseline_runs_us = entry.measured.runs_us;
    if (!paired_ && !limits.gate_time) row.note.clear();  // no doubt about a verdict that is not given
    explain(row, entry.measured, measured);
    if (row.status == Status::slower && (paired_ || limits.gate_time)) {
      weigh_excuses(row, clock_excuse(entry.measured, measured, decision), baseline.environment_of(entry));
    }
    if (!paired_) {
      add_history(row, baseline, entry, limits);
      row.gated = limits.gate_time;
      if (!row.gated) {
        row.effect = Effect::pass;
        row.causes.clear();
      }
    }
    apply_waiver(row, policy_, conditions_);
  }

  void weigh_excuses(Row& row, const std::string& clocks, const Environment& recorded_under) {
    if (const std::string& excuse = clocks.empty() ? conditions_.disturbance : clocks; !excuse.empty()) {
      set_status(row, Status::undecided, "slower, but " + excuse);
      row.disturbed = true;
    } else if (!paired_ && differs_from(recorded_under, "")) {
      row.effect = Effect::undecided;
      row.add_note("the driver or toolkit changed too");
    }
  }

  static void add_history(Row& row, const Baseline& baseline, const Entry& entry, const Limits& limits) {
    for (const Acceptance& acceptance : baseline.history) {
      if (const auto time = acceptance.times_us.find(row.name); time != acceptance.times_us.end()) {
        row.history.push_back({acceptance.date, acceptance.driver, acceptance.reason, time->second});
      }
    }
    const double accepted = median(entry.measured.runs_us);
    row.drift = accepted / entry.best_us - 1;
    // Code that has won the time back is not at fault for the file.
    if (has_drifted(std::min(accepted, row.new_us.value_or(accepted)), entry.best_us, limits)) {
      row.status = Status::slower;
      row.effect = Effect::fail;
      row.add_note(fmt::format(
          "accepted steps have drifted {} from the best time, {}; accept that with --accept-drift",
          format_percent(row.drift), format_time(entry.best_us)));
    } else if (limits.gate_time && row.drift > row.tolerance) {
      row.add_note(fmt::format("{} above its best accepted time", format_percent(row.drift)));
    }
  }

  void add_missing(const Baseline& baseline) {
    for (const auto& [name, entry] : baseline.benchmarks) {
      if (measured_.contains(name) || !is_selected(name)) continue;
      Row& row = verdict_.benchmarks.emplace_back(Item{.name = name});
      if (entry.measured.ending == Ending::timed) row.baseline_us = median(entry.measured.runs_us);
      set_status(row, Status::missing,
                 paired_ ? "only the base build has it" : "it is in the baseline, but did not run");
    }
  }

  void conclude() {
    const auto any = [&](Status status, Effect effect) {
      return std::ranges::any_of(
          verdict_.benchmarks, [&](const Row& row) { return row.status == status && row.effect == effect; });
    };
    const std::string accept = paired_ ? "add a waiver to the policy"
                                       : "accept it: " + conditions_.record_command + " --reason '...'";
    if (any(Status::error, Effect::fail)) {
      verdict_.add_step(Effect::fail, "Fix the benchmarks that ended in an error.");
    }
    if (any(Status::slower, Effect::fail)) verdict_.add_step(Effect::fail, "Fix the slowdown, or " + accept);
    if (any(Status::missing, Effect::fail) || any(Status::skipped, Effect::fail)) {
      verdict_.add_step(Effect::fail, paired_ ? "Restore the benchmark, or leave it out with --filter."
                                              : "Restore the benchmark, or " + accept);
    }
    if (std::ranges::count(verdict_.rules, Effect::fail, &Item::effect) != 0) {
      verdict_.add_step(Effect::fail,
                        "Restore the ratio, or change the rule in the policy and record the reason there.");
    }
    if (any(Status::slower, Effect::undecided)) {
      verdict_.add_step(Effect::undecided,
                        fmt::format("Tell the driver's share from the code's with {}, then {}",
                                    conditions_.attribute_command, accept));
    }
    verdict_.add_step(
        Effect::undecided,
        "Measure again on a quiet runner; kernelgate doctor and kernelgate calibrate show what disturbs it.");

    if (std::ranges::none_of(verdict_.benchmarks,
                             [](const Row& row) { return row.new_us || row.effect != Effect::pass; })) {
      verdict_.add_finding(Effect::undecided, "No benchmark was timed.");
    }
    if (paired_ || conditions_.record_command.empty()) return;
    const auto stale = [](const Row& row) { return row.status == Status::faster && row.gated; };
    if (std::ranges::any_of(verdict_.benchmarks, stale)) {
      verdict_.add_finding(
          Effect::pass, "The baseline is stale: it would let the faster benchmarks slow down again unseen.",
          "Keep the gain: " + conditions_.record_command);
    }
    if (any(Status::added, Effect::pass) && verdict_.effect() == Effect::pass) {
      verdict_.add_finding(Effect::pass, "New benchmarks are not gated until they have a baseline.",
                           "Record them: " + conditions_.record_command);
    }
  }

  const std::vector<Run>& runs_;
  const Policy& policy_;
  Conditions conditions_;
  bool paired_;
  Measurements measured_;
  Environment environment_;
  bool same_hardware_ = true;
  Verdict verdict_;
};

}  // namespace

Verdict compare(const std::optional<Baseline>& baseline, const std::vector<Run>& runs, const Policy& policy,
                const Conditions& conditions) {
  return Judge{runs, policy, conditions, false}.judge(baseline);
}

Verdict compare_paired(const std::vector<Run>& base, const std::vector<Run>& changed, const Policy& policy,
                       const Conditions& conditions) {
  Baseline baseline{.environment = common_environment(base)};
  std::vector<std::string> broken;
  for (auto& [name, measured] : combine(base)) {
    if (measured.ending == Ending::error) broken.push_back(name);
    baseline.benchmarks[name].measured = std::move(measured);
  }
  Verdict verdict = Judge{changed, policy, conditions, true}.judge(baseline);
  if (!broken.empty()) {
    verdict.add_finding(Effect::undecided,
                        "The base build gave no time to compare with, but an error: " + join(broken));
  }
  return verdict;
}

std::set<std::string> suspects(const Verdict& verdict) {
  std::set<std::string> names;
  for (const Row& row : verdict.benchmarks) {
    // Half the tolerance, so that one lucky process does not clear a real slowdown.
    const bool near_the_limit = row.status == Status::ok && row.ratio && *row.ratio - 1 > row.tolerance / 2;
    if (row.ratio && row.gated && (row.effect != Effect::pass || near_the_limit)) names.insert(row.name);
  }
  for (const RuleRow& rule : verdict.rules) {
    if (rule.ratio && rule.effect != Effect::pass) names.insert({rule.benchmark, rule.against});
  }
  return names;
}

std::set<std::string> unsettled(const Verdict& verdict) {
  std::set<std::string> names;
  for (const Row& row : verdict.benchmarks) {
    if (!row.ratio || !row.gated) continue;
    const bool undecided = row.status == Status::undecided && row.effect != Effect::pass;
    const bool straddles = (row.status == Status::ok || row.effect != Effect::pass) &&
                           *row.ratio - 1 > row.tolerance / 2 &&
                           std::abs(*row.ratio - 1 - row.tolerance) < row.margin;
    if (undecided || straddles) names.insert(row.name);
  }
  for (const RuleRow& rule : verdict.rules) {
    if (rule.effect == Effect::undecided) names.insert({rule.benchmark, rule.against});
  }
  return names;
}

void apply_waiver(Item& item, const Policy& policy, const Conditions& conditions) {
  const Waiver* waiver = policy.waiver(item.name, conditions.gpu);
  if (waiver == nullptr) return;
  if (waiver->expires < conditions.today) {
    item.add_note(fmt::format("its waiver expired on {} ({})", waiver->expires, waiver->scope.place));
  } else if (item.effect != Effect::pass) {
    item.effect = Effect::pass;
    item.add_note(fmt::format("waived until {}: {}", waiver->expires, waiver->reason));
  }
}

}  // namespace kg::gate
