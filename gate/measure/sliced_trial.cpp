#include "measure/sliced_trial.hpp"

#include <algorithm>
#include <iterator>
#include "model/units.hpp"

namespace kg::gate {
namespace {

std::set<std::string> common(const std::set<std::string>& one, const std::set<std::string>& other) {
  std::set<std::string> both;
  std::ranges::set_intersection(one, other, std::inserter(both, both.end()));
  return both;
}

}  // namespace

SlicedTrial::SlicedTrial(const Pair<ProgramSource*>& sources, const Pair<Subset>& subsets,
                         const Policy& policy, const Conditions& conditions, bool card_is_exclusive)
    : policy_(policy),
      gpu_(conditions.gpu),
      tolerance_of_([this, given = conditions.tolerance](const std::string& name) {
        return given.value_or(policy_.limits(name, gpu_).tolerance_in_pairs());
      }),
      slices_(*sources.base, *sources.changed, tolerance_of_, card_is_exclusive, std::random_device{}()),
      one_at_a_time_(*sources.base, *sources.changed, std::random_device{}()),
      sliced_(slices_, subsets, policy, gpu_) {}

void SlicedTrial::measure(const std::set<std::string>& names) {
  std::set<std::string> in_slices = names;
  for (Alone& alone : alone_) {
    const std::set<std::string> wanted = common(alone.names, names);
    if (!wanted.empty()) alone.trial.measure(wanted);
    // A ratio needs its two sides from one process.
    std::erase_if(in_slices, [&](const std::string& name) {
      return wanted.contains(name) && !in_open_rules_.contains(name);
    });
  }
  if (names.empty() || !in_slices.empty()) sliced_.measure(in_slices);
  if (std::ranges::count(looks(), ++rounds_) == 0) return;

  if (scattered_beyond(1).empty()) return;
  // Starting the processes is most of the cost, so the borderline cases go along.
  const std::set<std::string> scattered = scattered_beyond(0.5);
  tried_alone_.insert(scattered.begin(), scattered.end());
  try_alone(scattered);
}

// Those not yet tried alone, whose pairs differ by more than so many tolerances and far more than their
// slices.
std::set<std::string> SlicedTrial::scattered_beyond(double tolerances) const {
  constexpr double kFarBeyond = 5;
  std::set<std::string> names;
  for (const auto& [name, measured] : sliced_.changed_runs().back().benchmarks) {
    const std::optional<double> inside = slices_.error_inside_a_pair(name);
    if (inside && !tried_alone_.contains(name) &&
        sliced_.scatter(name) > std::max(kFarBeyond * *inside, tolerances * tolerance_of_(name)))
      names.insert(name);
  }
  return names;
}

void SlicedTrial::try_alone(const std::set<std::string>& names) {
  constexpr double kFarSteadier = 2;
  Alone& alone =
      alone_.emplace_back(PairedTrial{one_at_a_time_, sliced_.subsets_for(names), policy_, gpu_}, names);
  const auto drop_the_unsteady = [&] {
    std::erase_if(alone.names, [&](const std::string& name) {
      const std::optional<double> scatter = alone.trial.scatter(name);
      return !scatter || kFarSteadier * *scatter > sliced_.scatter(name);
    });
  };
  // It makes up for the rounds that it has missed.
  for (std::size_t round = 1; round <= rounds_ && !alone.names.empty(); ++round) {
    alone.trial.measure(alone.names);
    if (round == looks().front()) drop_the_unsteady();
  }
}

Verdict SlicedTrial::judge(const Conditions& conditions) const {
  Verdict verdict = sliced_.judge(conditions);
  in_open_rules_ = unsettled({.rules = verdict.rules});
  for (const Alone& alone : alone_) {
    const Verdict steadier = alone.trial.judge(conditions);
    for (const Row& row : steadier.benchmarks) {
      const auto sliced = std::ranges::find(verdict.benchmarks, row.name, &Row::name);
      if (!alone.names.contains(row.name) || sliced == verdict.benchmarks.end() || !sliced->ratio) continue;
      const double in_slices = sliced->ratio.value_or(1);
      *sliced = row;
      // Three pairs can agree by luck, so it takes more to overrule slices that read slower.
      constexpr std::size_t kPairsToOverrule = 5;
      if (row.gated && in_slices > 1 + row.tolerance && row.new_runs_us.size() < kPairsToOverrule)
        sliced->open = !conditions.budget.spent;
      sliced->add_note("measured a process at a time, which was steadier than slices; those read " +
                       format_change(in_slices));
    }
    for (const Step& step : steadier.steps) verdict.add_step(step.effect, step.note);
  }
  if (!slices_.notice().empty()) verdict.add_finding(Effect::pass, slices_.notice());
  return verdict;
}

}  // namespace kg::gate
