// An assessment says what the numbers show beside one reference. This file says whose fault that is. Each
// function that returns an Effect is a list of cases, of which the first that applies decides, and adds its
// reason to the row. Three references can judge:
//
//   the base               the commit that a change is made to, in pairs with it
//   the baseline           stored times, which is why its assessment is also called `stored`
//   the baseline's commit  in pairs, where stored times alone cannot tell the code from the machine
#include "judge/decide.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "judge/advice.hpp"
#include "judge/assessments.hpp"
#include "judge/excuses.hpp"
#include "judge/findings.hpp"
#include "judge/tolerances.hpp"
#include "model/statistics.hpp"

namespace kg::gate {
namespace {

template <class... Facts>
Effect because(Effect effect, Item& row, Why why, const Facts&... facts) {
  row.add(why, facts...);
  return effect;
}

// The paired benchmark's change since the baseline, as the environment's share and the code's.
void split_into_shares(Row& row, const Row& paired, const Entry& entry) {
  if (!paired.ratio || entry.measured.runs_us.empty()) return;
  const double environment = median(paired.baseline_runs_us) / median(entry.measured.runs_us);
  row.environment_ratio = environment;
  row.add(Why::shares, Factor{environment * *paired.ratio}, Factor{environment}, Factor{*paired.ratio});
}

// Then it is not new software that broke it.
bool was_beyond_when_recorded(const BudgetRow& row, const Assessment& /*stored*/) {
  return !row.is_relative && row.reference &&
         (row.lower_is_better ? row.reference > row.bound : row.reference < row.bound);
}

bool was_beyond_when_recorded(const RuleRow& row, const Assessment& stored) {
  const auto time_of = [&](const std::string& name) {
    const Entry* entry = stored.entry(name);
    return entry == nullptr || entry->measured.runs_us.empty() ? NAN : median(entry->measured.runs_us);
  };
  const RatioRule& rule = *std::ranges::find(stored.terms().policy.rules, row.name, &RatioRule::name);
  return rule.by == "time" && time_of(row.against) / time_of(row.benchmark) < row.at_least;
}

class Judge {
 public:
  Judge(const Evidence& evidence, const Policy& policy) : evidence_(evidence), assessed_(evidence, policy) {
    if (evidence.edits && assessed_.base)
      accepted_.emplace(*evidence.edits, evidence.conditions.program, assessed_.base->terms().conditions.gpu);
  }

  Verdict decide() {
    const Assessment* base = assessed_.base ? &*assessed_.base : nullptr;
    const Assessment* baseline = assessed_.baseline ? &*assessed_.baseline : nullptr;
    // The base judges first. The baseline judges what the base cannot, and everything if the change edits
    // it.
    if (base != nullptr) add_rows(*base);
    if (baseline != nullptr) add_rows(*baseline);

    Verdict verdict;
    verdict.benchmarks.reserve(benchmarks_.size());
    for (auto& [name, row] : benchmarks_) verdict.benchmarks.push_back(std::move(row));
    verdict.rules = std::move(rules_);
    verdict.budgets = std::move(budgets_);
    add_findings(verdict, evidence_, assessed_);
    add_advice(verdict, evidence_, assessed_);
    if (const Assessment* any = base != nullptr ? base : baseline)
      verdict.label(any->terms().conditions.gpu, "");
    return verdict;
  }

 private:
  void add_rows(const Assessment& assessment) {
    for (const auto& [name, assessed] : assessment.benchmarks) {
      Row row = assessed;
      row.effect = effect_of_benchmark(row, assessment);
      keep(std::move(row));
    }
    for (Assessed<RuleRow> row : assessment.rules) {
      // Pairs judge a rule better than the baseline does, because they know what the base made of it.
      if (assessed_.base && !assessment.is_paired() && assessed_.base->find(row) != nullptr) continue;
      row.effect = row.binds ? effect_of_limit(row, assessment) : Effect::pass;
      rules_.push_back(row);
    }
    for (Assessed<BudgetRow> row : assessment.budgets) {
      row.effect = effect_of_limit(row, assessment);
      keep(std::move(row));
    }
  }

  // Of two rows for one benchmark, the worse stands, unless the base had no time for it.
  void keep(Row row) {
    const auto [by_the_base, is_first] = benchmarks_.try_emplace(row.name);
    if (!is_first && by_the_base->second.has(Why::base_gave_an_error)) {
      row.add(Why::against_the_baseline_because, by_the_base->second.reasons);
    } else if (!is_first) {
      if (!is_worse(row.effect, by_the_base->second.effect)) return;
      row.add(Why::against_the_edited_baseline);
    }
    by_the_base->second = std::move(row);
  }

  void keep(BudgetRow row) {
    const auto is_the_same = [&](const BudgetRow& other) { return row.is_same_budget(other); };
    const bool follows_the_base = assessed_.base && row.against == Reference::baseline;
    const auto by_the_base = follows_the_base ? std::ranges::find_if(budgets_, is_the_same) : budgets_.end();
    if (by_the_base == budgets_.end()) {
      budgets_.push_back(std::move(row));
    } else if (lacks_the_base(row.benchmark)) {
      *by_the_base = std::move(row);
    } else if (row.is_relative && is_worse(row.effect, by_the_base->effect)) {
      row.add(Why::against_the_edited_baseline);
      *by_the_base = std::move(row);
    }
  }

  // Whether a base was asked for, and gave no time for that benchmark.
  [[nodiscard]] bool lacks_the_base(const std::string& name) const {
    if (evidence_.question != Question::base) return false;
    const auto& base = assessed_.base;
    return !base ||
           (base->benchmarks.contains(name) && base->benchmarks.at(name).has(Why::base_gave_an_error));
  }

  // Benchmarks

  Effect effect_of_benchmark(Row& row, const Assessment& assessment) const {
    if (row.status == Status::error) return Effect::fail;
    Effect effect = effect_of(row.status);
    if (row.status == Status::skipped) effect = effect_of_skip(row, assessment);
    if (row.ratio) {
      effect =
          assessment.is_paired() ? effect_of_pairs(row, assessment) : effect_of_stored_time(row, assessment);
      const Limits limits = assessment.limits(row.name);
      if (!limits.gate_pairs && limits.budgets.empty()) row.add(Why::left_to_no_budget);
      row.waived = is_waived(row.name, assessment.terms());
      effect = unless_waived(effect, row, assessment);
    }
    if (assessment.is_paired()) return unless_accepted(effect, row);
    return effect == Effect::pass && lacks_the_base(row.name) ? effect_as_stand_in(row, assessment) : effect;
  }

  // Another toolkit may lack the feature. Otherwise a skip must not replace a time without the policy's
  // leave.
  static Effect effect_of_skip(Row& row, const Assessment& assessment) {
    if (!assessment.measured().at(row.name).has_a_message())
      return because(Effect::fail, row, Why::skip_without_reason);
    const Entry* before = assessment.entry(row.name);
    const bool had_a_time =
        before != nullptr && before->measured.status == RunStatus::timed && !assessment.other_hardware();
    const bool toolkit_changed =
        std::ranges::count(assessment.new_software(row.name), "toolkit_version") != 0;
    if (!had_a_time || toolkit_changed || assessment.limits(row.name).may_skip) return Effect::pass;
    return because(Effect::fail, row, Why::skip_replaces_a_time);
  }

  Effect effect_of_pairs(Row& row, const Assessment& pairs) const {
    if (!pairs.limits(row.name).gate_pairs) return only_reported(row);
    if (const auto& unsliced = pairs.sample().unsliced; unsliced.contains(row.name))
      row.add(Why::measured_without_slices, Factor{unsliced.at(row.name)});
    if (evidence_.question == Question::shares && evidence_.baseline &&
        evidence_.baseline->benchmarks.contains(row.name))
      split_into_shares(row, row, evidence_.baseline->benchmarks.at(row.name));
    if (evidence_.question == Question::search) return Effect::pass;
    return is_the_runners_fault(row, pairs) ? Effect::undecided : effect_of(row.status);
  }

  Effect effect_of_stored_time(Row& row, const Assessment& stored) const {
    if (!stored.limits(row.name).gate_time) return effect_of_host_bound_time(row, stored);
    if (row.has(Why::drifted)) return Effect::fail;
    if (row.has(Why::unrecorded_timer) || row.has(Why::unrecorded_thread_division)) return Effect::undecided;
    if (is_the_runners_fault(row, stored)) return Effect::undecided;
    if (effect_of(row.status) == Effect::pass) return Effect::pass;
    if (!stored.new_software(row.name).empty()) return effect_after_new_software(row, stored);
    if (const Row* paired = beside_the_baselines_commit(row.name)) return by_the_pairs(row, *paired);
    if (cause_to_pair(row.name) == Why::paired_on_another_card) return by_the_kernels(row, stored);
    return effect_of(row.status);
  }

  // The policy gives it "gate": "ratio", so its stored time can only be a cause to pair it.
  Effect effect_of_host_bound_time(Row& row, const Assessment& stored) const {
    const std::optional<Why> cause = cause_to_pair(row.name);
    if (const Row* paired = beside_the_baselines_commit(row.name)) {
      const Effect effect = by_the_pairs(row, *paired);
      if (effect != Effect::pass || cause != Why::paired_as_far_slower ||
          is_surely_the_baselines_code(row.name, stored))
        return effect;
      row.status = Status::undecided;
      return because(Effect::undecided, row, Why::guessed_commit_may_be_slower);
    }
    if (!cause || cause == Why::paired_on_another_host) return only_reported(row);
    row.status = Status::undecided;
    row.reasons.clear();
    return because(Effect::undecided, row, Why::could_not_be_paired,
                   Reasons{{*cause, Factor{row.ratio.value_or(1)}}});
  }

  // A commit that only stands in for one that is gone, as after a squash merge, may hold later changes too.
  [[nodiscard]] bool is_surely_the_baselines_code(const std::string& name, const Assessment& stored) const {
    const Reasons& notices = commit_->sample().notices;
    return std::ranges::count(notices, Why::baselines_commit_is_gone, &Reason::why) == 0 ||
           launches_the_same(stored.entry(name)->measured, commit_->entry(name)->measured) == true;
  }

  // The code is blamed only for what it loses beside the baseline's commit, under the same new software.
  Effect effect_after_new_software(Row& row, const Assessment& stored) const {
    row.add(Why::software_changed_too, stored.new_software(row.name));
    const Row* paired = beside_the_baselines_commit(row.name);
    if (paired == nullptr) return Effect::undecided;
    const Effect codes_effect = effect_of(paired->status);
    const Effect effect = codes_effect == Effect::fail ? by_the_pairs(row, *paired) : Effect::undecided;
    split_into_shares(row, *paired, *stored.entry(row.name));
    if (codes_effect == Effect::pass && row.environment_ratio > paired->ratio)
      row.add(Why::environments_share);
    return effect;
  }

  [[nodiscard]] std::optional<Why> cause_to_pair(const std::string& name) const {
    const auto cause = assessed_.times_to_pair.find(name);
    return cause == assessed_.times_to_pair.end() ? std::nullopt : std::optional{cause->second};
  }

  // Null unless it had cause to be paired, and those pairs gave it a time on both sides or an error on this
  // one.
  [[nodiscard]] const Row* beside_the_baselines_commit(const std::string& name) const {
    if (!cause_to_pair(name) || commit_ == nullptr || !commit_->benchmarks.contains(name)) return nullptr;
    const Row& row = commit_->benchmarks.at(name);
    return row.ratio || row.status == Status::error ? &row : nullptr;
  }

  // The pairs with the baseline's commit take the place of a row against the baseline.
  Effect by_the_pairs(Row& row, const Row& paired) const {
    const Row stored = std::exchange(row, paired);
    row.history = stored.history;
    row.drift = stored.drift;
    row.add(Why::beside_the_baselines_commit,
            Reasons{{assessed_.times_to_pair.at(row.name), Factor{stored.ratio.value_or(1)}}});
    return row.ratio ? effect_of_pairs(row, *commit_) : Effect::fail;
  }

  // A small slowdown on another card than the baseline's, where the baseline's commit cannot be had.
  static Effect by_the_kernels(Row& row, const Assessment& stored) {
    const std::optional<bool> same =
        launches_the_same(stored.entry(row.name)->measured, stored.measured().at(row.name));
    if (!same) return because(Effect::undecided, row, Why::other_card_unknown_kernels);
    if (!*same) return Effect::fail;
    row.detectable = std::max(row.detectable, 2 * row.tolerance);
    return because(Effect::pass, row, Why::other_card_same_kernels);
  }

  // Whether the row is slower, and throttling or another user of the card could explain that.
  bool is_the_runners_fault(Row& row, const Assessment& assessment) const {
    if (row.status != Status::slower) return false;
    const std::vector<std::string> throttling =
        new_throttling(assessment.entry(row.name)->measured, assessment.measured().at(row.name));
    const Reasons causes = throttling.empty() ? contention() : Reasons{{Why::card_was_throttled, throttling}};
    if (causes.empty()) return false;
    row.status = Status::undecided;
    row.disturbed = true;
    row.add(Why::slower_but, causes);
    return true;
  }

  // A baseline that stands in for the base must not make the gate looser.
  static Effect effect_as_stand_in(Row& row, const Assessment& stored) {
    const Limits limits = stored.limits(row.name);
    if (!row.new_us || row.waived || !limits.gate_pairs) return Effect::pass;
    const double time = row.baseline_us.value_or(0);
    if (row.ratio && row.gated && (row.high - 1) * time <= paired_tolerance_us(time, limits))
      return Effect::pass;
    row.status = Status::undecided;
    return because(Effect::undecided, row, Why::baseline_too_coarse, Percent{limits.tolerance_in_pairs()});
  }

  // Ratio rules and budgets

  template <class AnyRow>
  Effect effect_of_limit(Assessed<AnyRow>& row, const Assessment& assessment) const {
    constexpr bool kIsBudget = std::is_same_v<AnyRow, BudgetRow>;
    // A rule that lacks a side is the change's fault. A budget that lacks its reference is not.
    if (row.status == RuleStatus::missing) return kIsBudget ? Effect::undecided : Effect::fail;
    Effect effect = Effect::pass;
    if (row.status == RuleStatus::broken || row.status == RuleStatus::undecided)
      effect = effect_of_unmet_limit(row, assessment);
    if (row.was_measured()) effect = unless_waived(effect, row, assessment);
    if constexpr (kIsBudget) {
      if (row.is_relative && assessment.is_paired()) return unless_accepted<BudgetRow>(effect, row);
    }
    return effect;
  }

  template <class AnyRow>
  Effect effect_of_unmet_limit(Assessed<AnyRow>& row, const Assessment& assessment) const {
    if (is_inherited(row, assessment)) {
      // It passes whether or not it is broken, so no runs were spent on confirming that.
      if (row.is_beyond_its_limit()) row.status = RuleStatus::broken;
      return because(Effect::pass, row, Why::base_is_no_better);
    }
    const bool may_be_no_worse = row.change_from_broken_base &&
                                 may_be_inherited(row, evidence_, assessment) &&
                                 row.change_from_broken_base->kind == TestResult::Kind::inconclusive;
    if (row.status == RuleStatus::undecided || may_be_no_worse) return Effect::undecided;
    if (row.contention_can_move_it() && !contention().empty()) {
      row.status = RuleStatus::undecided;
      return because(Effect::undecided, row, Why::beyond_the_limit_but, contention());
    }
    const std::vector<std::string> software = assessment.new_software(row.benchmark);
    if (assessment.is_paired() || software.empty() || was_beyond_when_recorded(row, assessment))
      return Effect::fail;

    // After new software, the code is blamed only if the baseline's commit does better under it.
    row.add(Why::software_changed_too, software);
    const Assessed<AnyRow>* paired = commit_ == nullptr ? nullptr : commit_->find(row);
    if (paired == nullptr || commit_->entry(row.benchmark) == nullptr) return Effect::undecided;
    if (paired->status == RuleStatus::holds || is_inherited(*paired, *commit_))
      return because(Effect::undecided, row, Why::environments_share);
    const bool is_the_codes = paired->status == RuleStatus::broken &&
                              (!paired->change_from_broken_base ||
                               paired->change_from_broken_base->kind == TestResult::Kind::worse);
    return is_the_codes ? because(Effect::fail, row, Why::baselines_commit_does_better) : Effect::undecided;
  }

  // Whether the other build is beyond the limit too, and this one is no worse.
  template <class AnyRow>
  [[nodiscard]] bool is_inherited(const Assessed<AnyRow>& row, const Assessment& assessment) const {
    return row.change_from_broken_base && row.change_from_broken_base->passes() &&
           may_be_inherited(row, evidence_, assessment);
  }

  // What applies to all

  static Effect unless_waived(Effect effect, Item& row, const Assessment& assessment) {
    const Terms& terms = assessment.terms();
    const Waiver* waiver = terms.policy.waiver(row.name, terms.conditions.gpu);
    if (waiver == nullptr) return effect;
    if (!is_waived(row.name, terms))
      return because(effect, row, Why::waiver_expired, waiver->expires, waiver->scope.place);
    return effect == Effect::pass ? effect
                                  : because(Effect::pass, row, Why::waived, waiver->expires, waiver->reason);
  }

  template <class AnyRow>
  Effect unless_accepted(Effect effect, AnyRow& row) const {
    const std::string reason = effect == Effect::fail && accepted_ ? accepted_->reason_for(row) : "";
    return reason.empty() ? effect : because(Effect::pass, row, Why::accepted_in_this_change, reason);
  }

  [[nodiscard]] Reasons contention() const {
    return evidence_.other_users.value_or(OtherUsers{}).as_reasons();
  }

  const Evidence& evidence_;
  Assessments assessed_;
  // The pairs with the baseline's commit, or null.
  const Assessment* commit_ = assessed_.baselines_commit ? &*assessed_.baselines_commit : nullptr;
  std::optional<AcceptedChanges> accepted_;
  std::map<std::string, Row> benchmarks_;
  std::vector<RuleRow> rules_;
  std::vector<BudgetRow> budgets_;
};

}  // namespace

Verdict decide(const Evidence& evidence, const Policy& policy) {
  return Judge{evidence, policy}.decide();
}

}  // namespace kg::gate
