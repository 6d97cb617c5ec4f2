#include "measure/trials.hpp"

#include <cmath>
#include "judge/combine.hpp"
#include "model/statistics.hpp"

namespace kg::gate {

Subset Sample::subset_for(const std::set<std::string>& names) const {
  if (runs_.empty()) return subset_;
  Subset subset;
  for (const auto& [name, measured] : runs_.front().benchmarks) {
    if (names.contains(name)) subset.insert(measured.identity.full_name);
  }
  return subset.empty() ? subset_ : subset;
}

void Sample::add(Run run, Names& names) {
  names.apply(run);
  declare_skips(run, policy_, gpu_);
  runs_.push_back(std::move(run));
}

void StoredTrial::measure(const std::set<std::string>& names) {
  sample_.add(source_.measure(sample_.subset_for(names)), names_);
}

Verdict StoredTrial::judge(const Conditions& conditions) const {
  return gate::judge(sample_.runs(), StoredReference{baseline_}, policy_, conditions);
}

Pair<Run> ProcessPairs::measure(const Pair<Subset>& subsets) {
  // In random order, so that neither side always meets the warmer card.
  const bool base_first = coin_() % 2 == 0;
  Pair<Run> runs;
  if (!base_first) runs.changed = changed_.measure(subsets.changed);
  runs.base = on_the_base([&] { return base_.measure(subsets.base); });
  if (base_first) runs.changed = changed_.measure(subsets.changed);
  return runs;
}

void PairedTrial::measure(const std::set<std::string>& names) {
  Pair<Run> runs = source_.measure(subsets_for(names));
  base_.add(std::move(runs.base), names_);
  changed_.add(std::move(runs.changed), names_);
  if (base_.runs().size() == 1) return;
  // A time without a partner would shift all the later pairs.
  for (const auto& [one, other] : {std::pair{&base_, &changed_}, std::pair{&changed_, &base_}}) {
    std::erase_if(one->last().benchmarks, [&partner = other->last()](const auto& item) {
      return item.second.status == RunStatus::timed && !partner.benchmarks.contains(item.first);
    });
  }
}

std::optional<double> PairedTrial::scatter(const std::string& name) const {
  const auto time_in = [&](const Run& run) {
    const Measured* measured = run.timed(name);
    return measured == nullptr ? 0 : measured->runs_us.front();
  };
  std::vector<double> changes;
  for (std::size_t i = 0; i < changed_.runs().size(); ++i) {
    const double change = std::log(time_in(changed_.runs()[i]) / time_in(base_.runs()[i]));
    if (std::isfinite(change)) changes.push_back(change);
  }
  return changes.size() < 3 ? std::nullopt : std::optional{estimate(changes).deviation};
}

Verdict PairedTrial::judge(const Conditions& conditions) const {
  return gate::judge(changed_.runs(), PairedReference{base_.runs()}, policy_, conditions);
}

}  // namespace kg::gate
