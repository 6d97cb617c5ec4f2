#include "measure/sampler.hpp"

#include "judge/combine.hpp"

namespace kg::gate {
namespace {

Subset subset_for(const std::set<std::string>& names, const std::vector<Run>& runs, const Subset& whole) {
  if (runs.empty()) return whole;
  Subset subset;
  for (const auto& [name, measured] : runs.front().benchmarks) {
    if (names.contains(name)) subset.insert(measured.identity.full_name);
  }
  return subset.empty() ? whole : subset;
}

}  // namespace

Run Sampler::measure(Source& source, const std::set<std::string>& names, const Sample& sample) {
  return named(source.measure(subset_for(names, sample.runs, subsets_.changed)));
}

Pair<Run> Sampler::measure(PairSource& source, const std::set<std::string>& names, const Sample& sample) {
  Pair<Run> pair = source.measure(
      {subset_for(names, sample.partners, subsets_.base), subset_for(names, sample.runs, subsets_.changed)});
  return {named(std::move(pair.base)), named(std::move(pair.changed))};
}

Run Sampler::named(Run run) {
  names_.apply(run);
  declare_skips(run, policy_, gpu_);
  return run;
}

void add_pair(Sample& sample, Pair<Run> pair) {
  sample.partners.push_back(std::move(pair.base));
  sample.runs.push_back(std::move(pair.changed));
}

}  // namespace kg::gate
