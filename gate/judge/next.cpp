#include "judge/next.hpp"

#include <algorithm>
#include <cmath>

#include "judge/assessments.hpp"
#include "judge/excuses.hpp"
#include "judge/tolerances.hpp"

namespace kg::gate {
namespace {

// How long a sample may have taken, and still get more runs for that need.
double seconds_for(Need need, const Conditions& conditions) {
  const double limit = conditions.time_limit_s;
  const std::array seconds{-HUGE_VAL, limit, kTimeLimitExtension * limit, HUGE_VAL};
  return seconds.at(static_cast<std::size_t>(need));
}

// A few pairs must not overrule processes against the baseline of which only some were far slower.
bool lacks_pairs_to_overrule(const Row& paired, const Assessments& assessed) {
  if (paired.reference != Reference::baselines_commit || !assessed.baseline || !paired.ratio ||
      !assessed.baseline->benchmarks.contains(paired.name) || paired.status == Status::slower ||
      paired.new_runs_us.size() >= kRunsToConfirm)
    return false;
  const std::vector<double>& alone = assessed.baseline->benchmarks.at(paired.name).new_runs_us;
  return !alone.empty() && has_a_far_slower_process({std::ranges::min(alone)}, alone);
}

Need need_of_time(const Assessed<Row>& row, const Assessment& assessment) {
  const Limits limits = assessment.limits(row.name);
  if (!limits.gate_pairs) return Need::none;
  if (assessment.is_paired() || limits.gate_time) return row.need;
  // A stored time that cannot gate only has to show whether there is cause to pair it.
  return row.new_runs_us.size() < kLooks.front() ? row.need : Need::none;
}

// One that the other build breaks as well is settled once the change is known to make it no worse.
template <class AnyRow>
Need need_of_limit(const Assessed<AnyRow>& row, const Evidence& evidence, const Assessment& assessment) {
  if (!row.change_from_broken_base || !may_be_inherited(row, evidence, assessment)) return row.need;
  return row.change_from_broken_base->kind == TestResult::Kind::worse ? row.need
                                                                      : row.change_from_broken_base->need;
}

// Of kind `nothing` if that sample is complete.
Request more_runs(const Evidence& evidence, const Assessments& assessed, Reference reference,
                  const std::optional<Assessment>& assessment, const std::set<std::string>& scope) {
  const Sample& sample = evidence.sample(reference);
  const std::size_t runs = sample.runs.size();
  if (sample.failure || runs >= kLooks.back()) return {};
  Request request{.kind = Request::Kind::runs, .reference = reference, .scope = scope, .runs = 1};
  if (!assessment) return request;

  // Whether there is time for that need.
  const auto grants = [&](const Item& row, Need need) {
    if (is_waived(row.name, assessment->terms())) need = std::min(need, Need::precision);
    const double seconds = seconds_for(need, evidence.conditions);
    request.seconds = std::max(request.seconds, seconds);
    return sample.seconds < seconds;
  };
  for (const auto& [name, row] : assessment->benchmarks) {
    if (grants(row, lacks_pairs_to_overrule(row, assessed) ? Need::minimum : need_of_time(row, *assessment)))
      request.names.insert(name);
  }
  for (const auto& row : assessment->rules) {
    if (grants(row, need_of_limit(row, evidence, *assessment)))
      request.in_rules.insert({row.benchmark, row.against});
  }
  for (const auto& row : assessment->budgets) {
    if (grants(row, need_of_limit(row, evidence, *assessment))) request.to_recount.insert(row.benchmark);
  }
  request.names.insert(request.in_rules.begin(), request.in_rules.end());
  request.names.insert(request.to_recount.begin(), request.to_recount.end());
  if (request.names.empty()) return {};
  // Up to the first look everything runs, because a benchmark's time can depend on what ran before it.
  if (runs < kLooks.front()) request.names.clear();
  request.runs = next_look(runs);
  return request;
}

// Contention only slows a kernel down, so a pass against a baseline stands. In pairs it can dilute a
// slowdown.
bool contention_matters(const Assessments& assessed) {
  if (assessed.base || assessed.baselines_commit) return true;
  if (!assessed.baseline) return false;
  const auto is_slower = [](const auto& item) { return item.second.status == Status::slower; };
  const auto is_broken = [](const auto& row) { return row.status == RuleStatus::broken; };
  return std::ranges::any_of(assessed.baseline->benchmarks, is_slower) ||
         std::ranges::any_of(assessed.baseline->rules, is_broken) ||
         std::ranges::any_of(assessed.baseline->budgets, is_broken);
}

}  // namespace

Request next(const Evidence& evidence, const Policy& policy) {
  if (evidence.question == Question::files || evidence.other_users) return {};
  const Assessments assessed{evidence, policy};
  Request request;
  const auto is_open = [&] { return request.kind != Request::Kind::nothing; };
  if (evidence.has_a_base()) request = more_runs(evidence, assessed, Reference::base, assessed.base, {});
  if (!is_open() && assessed.for_the_baseline)
    request =
        more_runs(evidence, assessed, Reference::baseline, assessed.baseline, *assessed.for_the_baseline);
  if (!is_open() && !assessed.for_the_baselines_commit.empty())
    request = more_runs(evidence, assessed, Reference::baselines_commit, assessed.baselines_commit,
                        assessed.for_the_baselines_commit);
  if (!is_open() && contention_matters(assessed)) request.kind = Request::Kind::other_users;
  return request;
}

}  // namespace kg::gate
