#include "explain/explain.hpp"

#include <cstdlib>

#include "explain/causes.hpp"
#include "judge/combine.hpp"
#include "model/kernel_names.hpp"

namespace kg::gate {
namespace {

// With no time for each kernel, a launch can be blamed only if nothing else differs.
std::optional<Explanation> explain_by_launches(const Row& row, const Pair<Measured>& sides,
                                               const Environment& environment) {
  const bool is_traced = sides.changed.identity.is_traced();
  const Loss loss =
      share_out(row, sides.changed.identity.mode, sides, is_traced ? Known::one_call : Known::kernels_only);
  Explanation explanation = loss.suspect ? explained(loss, suspect_of(loss, environment)) : loss.explanation;
  return is_traced || !explanation.cause.empty() ? std::optional{std::move(explanation)} : std::nullopt;
}

void explain_time(Row& row, const Evidence& evidence) {
  const Measured* first = evidence.sample(row.reference).runs.empty()
                              ? nullptr
                              : evidence.sample(row.reference).runs.front().timed(row.name);
  const bool may_differ_unseen =
      row.counters.contains("solver_iterations") || (first != nullptr && !first->autotuned.empty());
  if (!row.ratio || !row.gated || (row.status == Status::ok && !may_differ_unseen)) return;
  const std::optional<Pair<Measured>> sides = sides_of(row.name, row.reference, evidence);
  if (!sides) return;
  const bool is_traced = sides->changed.identity.is_traced();
  if (row.status != Status::ok) row.causes = compare_work(sides->base, sides->changed, is_traced);
  if (row.status == Status::slower && row.effect != Effect::pass)
    row.explanation =
        explain_by_launches(row, *sides, evidence.sample(row.reference).runs.front().environment);
  for (const auto& [kernel, choice] : sides->changed.autotuned) {
    const auto before = sides->base.autotuned.find(kernel);
    if (before != sides->base.autotuned.end() && before->second != choice)
      row.add(Why::tuned_differently, kernel, before->second, choice);
  }
  const double old_count = sides->base.counter("solver_iterations");
  const double new_count = sides->changed.counter("solver_iterations");
  if (old_count > 0 && new_count > 0 && old_count != new_count)
    row.add(Why::iterations_changed, old_count, new_count,
            Factor{row.ratio.value_or(1) * old_count / new_count});
}

}  // namespace

std::optional<Pair<Measured>> sides_of(const std::string& name, Reference reference,
                                       const Evidence& evidence) {
  const Sample& sample = evidence.sample(reference);
  std::optional<Measured> before = combine(sample.partners, name);
  if (reference == Reference::baseline && evidence.baseline && evidence.baseline->benchmarks.contains(name))
    before = evidence.baseline->benchmarks.at(name).measured;
  const std::optional<Measured> after = combine(sample.runs, name);
  return before && after ? std::optional{Pair<Measured>{*before, *after}} : std::nullopt;
}

Suspect suspect_of(const Loss& loss, const Environment& environment) {
  const auto number = [&](const char* key) {
    return static_cast<int>(std::strtol(value_of(environment, key).c_str(), nullptr, 10));
  };
  const Pair<Kernel> kernels = loss.suspect.value_or(Pair<Kernel>{});
  return {{kernels.base},
          {kernels.changed},
          loss.of_one_launch,
          number("gpu_compute_capability"),
          number("gpu_sm_count")};
}

Explanation explained(const Loss& loss, const Suspect& suspect) {
  Explanation explanation = loss.explanation;
  explain_kernel(suspect, explanation);
  const std::string& old = suspect.before.launch.name;
  const std::string& now = suspect.after.launch.name;
  if (old == now) return explanation;
  const std::string predecessor = short_names({old, now}).at(old);
  explanation.figures.insert(explanation.figures.begin(),
                             {"launch", "kernel", predecessor, explanation.kernel});
  if (explanation.cause.empty()) explanation.cause = {{Why::replaces_a_faster_kernel, predecessor}};
  return explanation;
}

Verdict explain(Verdict verdict, const Evidence& evidence) {
  for (Row& row : verdict.benchmarks) explain_time(row, evidence);
  for (BudgetRow& row : verdict.budgets) {
    if (row.status != RuleStatus::broken) continue;
    if (const auto sides = sides_of(row.benchmark, row.against, evidence))
      row.causes = compare_work(sides->base, sides->changed, true);
  }
  return verdict;
}

}  // namespace kg::gate
