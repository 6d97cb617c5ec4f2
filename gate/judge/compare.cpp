#include "judge/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/budgets.hpp"
#include "judge/combine.hpp"
#include "judge/ratios.hpp"
#include "judge/renames.hpp"
#include "judge/tail.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"

namespace kg::gate {
namespace {

constexpr const char* kRemoveTheGap = "Remove what keeps it from being counted, which is named above.";

bool has_gaps(const Measurements::value_type& benchmark) {
  return benchmark.second.status == RunStatus::unmeasured && benchmark.second.identity.is_traced();
}

class Judge {
 public:
  Judge(const std::vector<Run>& runs, const Reference& reference, const Policy& policy, Conditions conditions)
      : runs_(runs),
        reference_(reference),
        baseline_(reference.times()),
        policy_(policy),
        conditions_(std::move(conditions)),
        measured_(combine(runs)) {
    for (const Run& run : runs) environment_.insert(run.environment.begin(), run.environment.end());
    if (conditions_.gpu.empty()) conditions_.gpu = gpu_key(environment_);
    if (conditions_.gpu.empty() && baseline_ != nullptr) conditions_.gpu = gpu_key(baseline_->environment);
    conditions_.suite_size = std::max(conditions_.suite_size, measured_.size());
  }

  Verdict judge() {
    if (conditions_.selected) verdict_.plan.push_back({.name = kOutsideTheFilter});
    verdict_.setups.push_back({.measured = environment_,
                               .baseline = baseline_ == nullptr ? Environment{} : baseline_->environment});
    // Before the other advice, none of which helps while a trace has gaps.
    if (std::ranges::any_of(measured_, has_gaps)) verdict_.add_step(Effect::undecided, kRemoveTheGap);
    check_environment();
    verdict_.benchmarks.reserve(measured_.size());
    for (const auto& [name, measured] : measured_) {
      if (!conditions_.selects(name)) continue;
      const Limits limits = limits_for(name);
      verdict_.benchmarks.push_back(judge_benchmark(name, measured, limits));
      if (measured.status != RunStatus::error) add_budgets(name, measured, limits);
    }
    if (baseline_ != nullptr) add_missing();
    verdict_.rules = judge_rules(runs_, measured_, policy_, conditions_);
    for (RuleRow& row : verdict_.rules) {
      if (!row.ratio) continue;
      const RatioRule& rule = *std::ranges::find(policy_.rules, row.name, &RatioRule::name);
      if (row.effect != Effect::pass) {
        const Limits limits = std::max(limits_for(rule.benchmark), limits_for(rule.against),
                                       [](const Limits& one, const Limits& other) {
                                         return one.tolerance_in_pairs() < other.tolerance_in_pairs();
                                       });
        reference_.excuse(row, rule, runs_, limits, conditions_);
      }
      apply_waiver(row);
    }
    conclude();
    verdict_.label(conditions_.gpu, "");
    return std::move(verdict_);
  }

 private:
  void check_environment() {
    if (baseline_ == nullptr) {
      if (conditions_.card_has_baselines) return;
      verdict_.add_finding(Effect::undecided, "There is no baseline for this GPU, so no time was judged.",
                           "Record one: " + conditions_.record_command);
      return;
    }
    for (const Run& run : runs_) {
      const auto hardware = hardware_differences(baseline_->environment, run.environment);
      if (hardware.empty()) continue;
      same_hardware_ = false;
      verdict_.add_finding(
          Effect::undecided,
          "The baseline is from other hardware, so no time was judged: " + join(hardware) + ".",
          "Use the baseline's GPU, or record a baseline for this one: " + conditions_.record_command);
      return;
    }
    for (const Run& run : runs_) {
      const std::string doubt = why_the_gpu_may_differ(baseline_->environment, run.environment);
      if (doubt.empty()) continue;
      same_hardware_ = false;
      verdict_.add_finding(Effect::undecided, fmt::format("No time was judged, because {}.", doubt),
                           "Name the GPU in both, as --benchmark_context=gpu_name=NAME does.");
      return;
    }
    std::set<std::string> changes;
    for (const Run& run : runs_) {
      for (const auto differences : {software_differences, flag_differences}) {
        for (const std::string& change : differences(baseline_->environment, run.environment)) {
          changes.insert(change);
        }
      }
    }
    if (!changes.empty()) {
      verdict_.add_finding(Effect::pass,
                           "Changed since the baseline: " + join({changes.begin(), changes.end()}) + ".");
    }
    if (!environment_.contains("gpu_name"))
      verdict_.add_finding(Effect::pass,
                           "The results name no GPU, and nothing says that the machine is another.");
  }

  [[nodiscard]] Limits limits_for(const std::string& name) const {
    Limits limits = policy_.limits(name, conditions_.gpu);
    if (conditions_.tolerance) limits.paired_tolerance = conditions_.tolerance;
    return limits;
  }

  [[nodiscard]] bool is_waived(const std::string& name) const {
    const Waiver* waiver = policy_.waiver(name, conditions_.gpu);
    return waiver != nullptr && waiver->expires >= conditions_.today;
  }

  void apply_waiver(Item& item) const {
    const Waiver* waiver = policy_.waiver(item.name, conditions_.gpu);
    if (waiver == nullptr) return;
    if (!is_waived(item.name)) {
      item.add_note(fmt::format("its waiver expired on {} ({})", waiver->expires, waiver->scope.place));
    } else if (item.effect != Effect::pass) {
      item.effect = Effect::pass;
      item.add_note(fmt::format("waived until {}: {}", waiver->expires, waiver->reason));
    }
  }

  [[nodiscard]] const Entry* entry_for(const std::string& name) const {
    if (baseline_ == nullptr) return nullptr;
    const auto found = baseline_->benchmarks.find(name);
    return found == baseline_->benchmarks.end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool toolkit_changed(const Entry& entry) const {
    return std::ranges::any_of(
        software_differences(baseline_->environment_of(entry), environment_),
        [](const std::string& change) { return change.starts_with("toolkit_version"); });
  }

  [[nodiscard]] Row judge_benchmark(const std::string& name, const Measured& measured,
                                    const Limits& limits) const {
    Row row{{.name = name}};
    row.source = measured.source;
    const Entry* entry = entry_for(name);
    const bool had_time = entry != nullptr && entry->measured.status == RunStatus::timed;

    if (measured.status == RunStatus::error || measured.status == RunStatus::unmeasured) {
      set_status(row, measured.status == RunStatus::error ? Status::error : Status::undecided,
                 measured.message);
      return row;
    }
    if (measured.status == RunStatus::skipped) {
      // Another toolkit may lack the feature. Otherwise a skip must not replace a time without the policy's
      // leave.
      judge_skip(row, measured, had_time && same_hardware_ && !toolkit_changed(*entry) && !limits.may_skip);
      return row;
    }

    row.new_us = median(measured.runs_us);
    row.new_runs_us = measured.runs_us;
    row.counters = measured.counters;
    if (!same_hardware_) {
      set_status(row, Status::undecided, "");
    } else if (!had_time) {
      set_status(row, Status::added, "");
      judge_tail(row, {}, measured, conditions_);
    } else if (!timed_alike(entry->measured.identity, measured.identity)) {
      set_status(row, Status::missing,
                 fmt::format("the baseline timed it {}, and it is now timed {}",
                             describe_timing(entry->measured.identity), describe_timing(measured.identity)));
    } else {
      const Entry before = in_terms_of(*entry, measured.identity);
      if (before.measured.identity != entry->measured.identity)
        row.add_note(
            "the earlier time is converted, because Google Benchmark 1.9 stopped dividing by the threads");
      row.baseline_runs_us = before.measured.runs_us;
      reference_.judge_time(row, before, measured, limits, environment_, conditions_);
      if (!limits.gate_pairs && limits.budgets.empty())
        row.add_note("it is left to budgets, but none matches it");
      apply_waiver(row);
      row.waived = is_waived(name);
    }
    return row;
  }

  void add_budgets(const std::string& name, const Measured& measured, const Limits& limits) {
    const Entry* entry = same_hardware_ ? entry_for(name) : nullptr;
    for (const CounterBudget& budget : limits.budgets) {
      BudgetRow& row = verdict_.budgets.emplace_back(judge_budget(
          budget, name, runs_, measured, entry == nullptr ? nullptr : &entry->measured, limits, conditions_));
      if (row.effect != Effect::pass && entry != nullptr) reference_.excuse(row, *entry, environment_);
      if (row.value) apply_waiver(row);
    }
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

  void add_missing() {
    for (const auto& [name, entry] : baseline_->benchmarks) {
      if (measured_.contains(name) || !conditions_.selects(name)) continue;
      Row& row = verdict_.benchmarks.emplace_back(Item{.name = name});
      if (entry.measured.status == RunStatus::timed) row.baseline_us = median(entry.measured.runs_us);
      set_status(row, Status::missing, reference_.absence(entry));
    }
    if (conditions_.selected) return;  // what a filter left out would look gone
    const std::map<std::string, std::string> notes = undeclared_renames(*baseline_, measured_);
    for (Row& row : verdict_.benchmarks) {
      if (notes.contains(row.name)) row.add_note(notes.at(row.name));
    }
  }

  void conclude() {
    // A program that skips everything here, as its reference says that it does, has ended as expected.
    const auto accounts_for_itself = [&](const Row& row) {
      const Entry* entry = entry_for(row.name);
      return row.new_us || row.effect != Effect::pass ||
             (entry != nullptr && entry->measured.status == RunStatus::skipped);
    };
    if (!conditions_.recording && std::ranges::none_of(verdict_.benchmarks, accounts_for_itself)) {
      verdict_.add_finding(
          Effect::undecided, "No benchmark was timed.",
          conditions_.record_command.empty()
              ? ""
              : "If they cannot run on this GPU, record that: " + conditions_.record_command);
    }
    if (verdict_.has(Status::error, Effect::fail))
      verdict_.add_step(Effect::fail, "Fix the benchmarks that ended in an error.");
    reference_.advise(verdict_, conditions_);
    if (std::ranges::count(verdict_.rules, Effect::fail, &Item::effect) != 0) {
      verdict_.add_step(Effect::fail,
                        "Restore the ratio, or change the rule in the policy and record the reason there.");
    }
    if (std::ranges::any_of(verdict_.budgets,
                            [](const BudgetRow& row) { return !row.value && row.effect != Effect::pass; }))
      verdict_.add_step(Effect::undecided, kRemoveTheGap);
    verdict_.add_step(
        Effect::undecided,
        "Measure again on a quiet runner; kernelgate doctor and kernelgate calibrate show what disturbs it.");
  }

  const std::vector<Run>& runs_;
  const Reference& reference_;
  const Baseline* baseline_;
  const Policy& policy_;
  Conditions conditions_;
  Measurements measured_;
  Environment environment_;
  bool same_hardware_ = true;
  Verdict verdict_;
};

}  // namespace

Verdict judge(const std::vector<Run>& runs, const Reference& reference, const Policy& policy,
              const Conditions& conditions) {
  return Judge{runs, reference, policy, conditions}.judge();
}

std::set<std::string> unsettled(const Verdict& verdict) {
  std::set<std::string> names;
  for (const Row& row : verdict.benchmarks) {
    if (row.open) names.insert(row.name);
  }
  for (const RuleRow& rule : verdict.rules) {
    if (rule.open) names.insert({rule.benchmark, rule.against});
  }
  for (const BudgetRow& budget : verdict.budgets) {
    if (budget.open) names.insert(budget.benchmark);
  }
  return names;
}

}  // namespace kg::gate
