#include "judge/names.hpp"

#include <algorithm>

namespace kg::gate {
namespace {

std::string with_program(const std::string& name, const Identity& identity) {
  return identity.program + ": " + name;
}

}  // namespace

Names::Names(const std::optional<Baseline>& baseline) {
  if (!baseline) return;
  for (const auto& [name, entry] : baseline->benchmarks) {
    // Since baselines have held the timing mode, they leave the full name out only if it is the name.
    Identity identity = entry.measured.identity;
    if (identity.full_name.empty() && !identity.mode.empty()) identity.full_name = name;
    learn(name, identity);
  }
}

void Names::learn(const std::string& name, const Identity& identity) {
  Known& known = known_[name];
  if (known.program.empty()) known.program = identity.program;
  if (identity.full_name.empty() || exact_name(identity) == name) return;
  known.has_full_name = true;
  by_full_name_.emplace(std::pair{identity.full_name, identity.occurrence}, name);
}

bool Names::fits(const std::string& name, const Identity& identity) const {
  const auto known = known_.find(name);
  return known != known_.end() && (known->second.program.empty() || identity.program.empty() ||
                                   known->second.program == identity.program);
}

std::string Names::exact_name(const Identity& identity) const {
  const auto [first, last] = by_full_name_.equal_range({identity.full_name, identity.occurrence});
  const auto found = std::find_if(first, last, [&](const auto& item) { return fits(item.second, identity); });
  return found == last ? "" : found->second;
}

std::string Names::nearest_name(const std::string& own, const Measured& measured, bool by_former_name,
                                const std::set<std::string>& taken) const {
  const Identity& identity = measured.identity;
  const auto is_free = [&](const std::string& name) { return fits(name, identity) && !taken.contains(name); };
  if (is_free(with_program(own, identity))) return with_program(own, identity);
  // A name that several programs use stays with the one that it was recorded from.
  if (is_free(own) && !(shared_.contains(own) && known_.at(own).program.empty())) return own;
  if (by_former_name && is_free(measured.former_name) && !known_.at(measured.former_name).has_full_name) {
    return measured.former_name;
  }
  const bool is_anothers = shared_.contains(own) || (known_.contains(own) && !fits(own, identity));
  const std::string stem = is_anothers ? with_program(own, identity) : own;
  std::size_t count = 1;
  while (known_.contains(numbered(stem, count))) ++count;
  return numbered(stem, count);
}

void Names::apply(Run& run) {
  std::map<std::string, std::size_t> former_namesakes;
  for (const auto& [own, measured] : run.benchmarks) {
    if (measured.ambiguous) ++former_namesakes[without_run_settings(measured.identity.full_name)];
  }
  Measurements named;
  std::set<std::string> taken;
  const auto give = [&](Measurements::iterator benchmark, const std::string& name) {
    auto node = run.benchmarks.extract(benchmark);
    learn(name, node.mapped().identity);
    taken.insert(name);
    node.key() = name;
    named.insert(std::move(node));
  };
  for (auto next = run.benchmarks.begin(); next != run.benchmarks.end();) {
    const auto benchmark = next++;
    const std::string name = exact_name(benchmark->second.identity);
    if (!name.empty() && !taken.contains(name)) give(benchmark, name);
  }
  while (!run.benchmarks.empty()) {
    const auto& [own, measured] = *run.benchmarks.begin();
    // The first release numbered such namesakes in order, which holds only while there are as many.
    const std::string stem = without_run_settings(measured.identity.full_name);
    const std::size_t count = former_namesakes[stem];
    const bool as_many =
        count != 0 && known_.contains(numbered(stem, count)) && !known_.contains(numbered(stem, count + 1));
    give(run.benchmarks.begin(), nearest_name(own, measured, as_many, taken));
  }
  run.benchmarks = std::move(named);
}

void Names::apply(std::vector<Run>& runs) {
  std::map<std::string_view, std::string_view> programs;
  for (const Run& run : runs) {
    for (const auto& [name, measured] : run.benchmarks) {
      const std::string& program = measured.identity.program;
      if (!program.empty() && programs.try_emplace(name, program).first->second != program)
        shared_.insert(name);
    }
  }
  for (Run& run : runs) apply(run);
}

}  // namespace kg::gate
