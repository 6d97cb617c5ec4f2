#include "measure/sampler.hpp"

#include <fmt/format.h>

#include "judge/combine.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

Run measure_base(Source& source, const Subset& subset) {
  try {
    return source.measure(subset);
  } catch (const Stop& stop) {
    throw Stop{Effect::undecided, std::string{"In the base build: "} + stop.what(),
               "Compare with a base that works."};
  }
}

}  // namespace

Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings) {
  Verdict verdict;
  std::set<std::string> open;
  std::size_t rounds = 0;
  for (const std::size_t look : trial.looks()) {
    surroundings.tell(rounds == 0 ? "measuring"
                                  : fmt::format("measuring {} again, {} more times",
                                                count_of(open.size(), "benchmark"), look - rounds));
    for (; rounds < look; ++rounds) trial.measure(open);
    verdict = trial.judge(conditions);
    open = rounds == 1 ? suspects(verdict) : unsettled(verdict);
    if (open.empty()) break;
  }
  // Contention only slows a kernel down, so a pass stands.
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = surroundings.disturbance();
  return trial.judge(conditions);
}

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

void PairedTrial::measure(const std::set<std::string>& names) {
  // In random order, so that neither side always meets the warmer card.
  const bool base_first = coin_() % 2 == 0;
  Run base;
  if (base_first) base = measure_base(base_source_, base_.subset_for(names));
  Run changed = changed_source_.measure(changed_.subset_for(names));
  if (!base_first) base = measure_base(base_source_, base_.subset_for(names));
  base_.add(std::move(base), names_);
  changed_.add(std::move(changed), names_);
  if (base_.runs().size() == 1) return;
  // A time without a partner would shift all the later pairs.
  for (const auto& [one, other] : {std::pair{&base_, &changed_}, std::pair{&changed_, &base_}}) {
    std::erase_if(one->last().benchmarks, [&partner = other->last()](const auto& item) {
      return item.second.ending == Ending::timed && !partner.benchmarks.contains(item.first);
    });
  }
}

Verdict PairedTrial::judge(const Conditions& conditions) const {
  return gate::judge(changed_.runs(), PairedReference{base_.runs()}, policy_, conditions);
}

}  // namespace kg::gate
