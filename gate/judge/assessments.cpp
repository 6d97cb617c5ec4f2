#include "judge/assessments.hpp"

#include <algorithm>
#include <cmath>

#include "judge/tolerances.hpp"

namespace kg::gate {
namespace {

Design design_of(const Evidence& evidence, const Sample& sample) {
  if (evidence.question == Question::files) return {Design::Kind::files};
  const double seconds_per_run = sample.seconds / static_cast<double>(sample.runs.size());
  const double affordable =
      seconds_per_run > 0 ? evidence.conditions.time_limit_s / seconds_per_run : HUGE_VAL;
  return {.affordable_runs = static_cast<std::size_t>(std::min<double>(affordable, kLooks.back()))};
}

std::optional<std::set<std::string>> scope_of_the_baseline(const Evidence& evidence,
                                                           const std::optional<Assessment>& base) {
  using All = std::set<std::string>;
  if (!evidence.has_a_base()) return All{};
  if (evidence.question != Question::base) return std::nullopt;
  if (evidence.with_base.failure) return All{};
  if (!base || !has_usable_baseline(evidence, *base)) return std::nullopt;
  // A change that edits its baseline must live up to it.
  if (evidence.edits) return All{};
  std::set<std::string> unpaired;
  for (const auto& [name, row] : base->benchmarks) {
    if (row.has(Why::base_gave_an_error)) unpaired.insert(name);
  }
  return unpaired.empty() ? std::nullopt : std::optional{unpaired};
}

// Cards of one model differ by a few percent.
bool may_be_the_card(const Row& row, const Assessment& stored) {
  const std::string recorded_on = value_of(stored.reference()->environment, "gpu_uuid");
  const std::string card = value_of(stored.environment(), "gpu_uuid");
  const double change = row.ratio.value_or(1) - 1;
  return !recorded_on.empty() && recorded_on != card && !stored.entry(row.name)->cards.contains(card) &&
         change > row.tolerance && change < 2 * row.tolerance;
}

// For a benchmark that is gated by its stored time.
std::optional<Why> cause_for_stored_time(const Row& row, const Assessment& stored) {
  if (row.has(Why::drifted)) return std::nullopt;
  if (row.status == Status::undecided) return Why::paired_as_undecided;
  if (row.status != Status::slower) return std::nullopt;
  if (!stored.new_software(row.name).empty()) return Why::paired_for_new_software;
  return may_be_the_card(row, stored) ? std::optional{Why::paired_on_another_card} : std::nullopt;
}

// For one whose stored time depends on the host, and so cannot gate it.
std::optional<Why> cause_for_host_bound_time(const Row& row, const Assessment& stored) {
  const bool is_surely_slower = row.low > 1 + std::max(stored.limits(row.name).must_see, row.tolerance);
  // One such process may have a slowdown that the others lack.
  const bool has_a_slow_process = has_a_far_slower_process(row.baseline_runs_us, row.new_runs_us);
  if (row.ratio > kFarMove || is_surely_slower || has_a_slow_process || row.has(Why::heavier_tail))
    return Why::paired_as_far_slower;
  if (launches_the_same(stored.entry(row.name)->measured, stored.measured().at(row.name)) == false)
    return Why::paired_for_other_kernels;
  if (stored.terms().conditions.is_nightly) return Why::paired_at_night;
  return row.ratio < 1 / kFarMove ? std::optional{Why::paired_on_another_host} : std::nullopt;
}

std::map<std::string, Why> find_times_to_pair(const Assessment& stored,
                                              const std::optional<Assessment>& base) {
  std::map<std::string, Why> causes;
  std::vector<std::string> host_bound;
  bool host_is_faster = false;
  for (const auto& [name, row] : stored.benchmarks) {
    const Limits limits = stored.limits(name);
    const bool has_met_the_base = base && base->benchmarks.contains(name) && base->benchmarks.at(name).ratio;
    if (!row.ratio || !limits.gate_pairs || (!limits.gate_time && has_met_the_base)) continue;
    const std::optional<Why> cause =
        limits.gate_time ? cause_for_stored_time(row, stored) : cause_for_host_bound_time(row, stored);
    if (cause) causes.emplace(name, *cause);
    if (!limits.gate_time) host_bound.push_back(name);
    host_is_faster = host_is_faster || cause == Why::paired_on_another_host;
  }
  // A faster host can hide slower code, so that a time does not move at all.
  if (!host_is_faster) return causes;
  for (const std::string& name : host_bound) causes.emplace(name, Why::paired_on_another_host);
  return causes;
}

}  // namespace

Assessments::Assessments(const Evidence& evidence, const Policy& policy) {
  const auto assess = [&](std::optional<Assessment>& assessment, Reference reference,
                          const std::set<std::string>& scope) {
    const Sample& sample = evidence.sample(reference);
    if (sample.runs.empty()) return;
    Terms terms{policy, evidence.conditions, design_of(evidence, sample), reference};
    if (!scope.empty())
      terms.conditions.selected = [scope](const std::string& name) { return scope.contains(name); };
    assessment.emplace(sample, evidence.baseline, std::move(terms));
  };
  assess(base, Reference::base, {});
  for_the_baseline = scope_of_the_baseline(evidence, base);
  if (for_the_baseline) assess(baseline, Reference::baseline, *for_the_baseline);
  if (!baseline || evidence.question == Question::files) return;

  times_to_pair = find_times_to_pair(*baseline, base);
  for (const auto& [name, cause] : times_to_pair) for_the_baselines_commit.insert(name);
  const auto is_suspect = [&](const auto& row) {
    return row.status == RuleStatus::broken && !baseline->new_software(row.benchmark).empty();
  };
  for (const RuleRow& row : baseline->rules) {
    if (is_suspect(row)) for_the_baselines_commit.insert({row.benchmark, row.against});
  }
  for (const BudgetRow& row : baseline->budgets) {
    if (is_suspect(row)) for_the_baselines_commit.insert(row.benchmark);
  }
  assess(baselines_commit, Reference::baselines_commit, for_the_baselines_commit);
}

bool has_usable_baseline(const Evidence& evidence, const Assessment& assessment) {
  return evidence.baseline &&
         hardware_differences(evidence.baseline->environment, assessment.environment()).empty();
}

std::optional<bool> launches_the_same(const Measured& before, const Measured& after) {
  // Work that is timed on the device can be captured, so there an empty list means copies or fills alone.
  const std::string& mode = after.identity.mode;
  const bool is_captured = !after.source.empty() && (mode == "cold" || mode == "hot");
  if ((before.kernels.empty() || after.kernels.empty()) && !is_captured) return std::nullopt;
  return before.kernels == after.kernels &&
         before.counter("solver_iterations") == after.counter("solver_iterations");
}

}  // namespace kg::gate
