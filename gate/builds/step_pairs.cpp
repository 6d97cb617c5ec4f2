#include "builds/step_pairs.hpp"

#include <algorithm>
#include <future>

#include "machine/objects.hpp"

namespace kg::gate {
namespace {

// "" if it cannot be read.
std::string code_made_by(const NinjaStep& step, const BuildGraph& graph) {
  std::string object = object_of(step, graph);
  return object.empty() ? "" : machine::digest_of_code(std::move(object));
}

}  // namespace

StepPairs::StepPairs(const Workspace& own, const Folders& base,
                     const std::vector<std::filesystem::path>& sources)
    : own_(own),
      base_(base),
      bases_graph_(base.build()),
      one_sided_(one_sided_names(sources, own.folders, base)) {
  // Most of the time goes into reading files, so the two sides do that at once.
  const auto read_all = [](const BuildGraph& graph, Fingerprints& fingerprints) {
    for (const NinjaStep& step : graph.steps()) {
      if (is_compile_step(step)) fingerprints.of_step(step);
    }
  };
  auto of_base = std::async(std::launch::async, read_all, std::cref(bases_graph_), std::ref(before_));
  read_all(own.graph, now_);
  of_base.get();
}

const NinjaStep* StepPairs::counterpart(const NinjaStep& step) const {
  return bases_graph_.step_for(own_.folders.moved(own_.graph.path_of(step.outputs.front()), base_));
}

Sameness StepPairs::of_step(const NinjaStep& step) {
  const auto [known, is_new] = known_.try_emplace(&step, Sameness::differs);
  if (const NinjaStep* other = is_new ? counterpart(step) : nullptr) known->second = compare(step, *other);
  return known->second;
}

Sameness StepPairs::compare(const NinjaStep& step, const NinjaStep& other) {
  const std::optional<std::string>& now = now_.of_step(step);
  const std::optional<std::string>& before = before_.of_step(other);
  if (now && now == before) return Sameness::same;
  if (is_compile_step(step)) {
    const std::string code = code_made_by(step, own_.graph);
    if (!code.empty() && code == code_made_by(other, bases_graph_)) return Sameness::same;
  }
  return now && before ? Sameness::differs : Sameness::unknown;
}

Sameness StepPairs::of_target(const std::string& target) {
  const std::vector<const NinjaStep*> steps = own_.graph.steps_behind(target);
  const std::vector<const NinjaStep*> others = bases_graph_.steps_behind(target);
  if (steps.empty() || others.empty()) return Sameness::unknown;
  std::set<const NinjaStep*> unmatched{others.begin(), others.end()};
  Sameness worst = Sameness::same;
  for (const NinjaStep* step : steps) {
    if (unmatched.erase(counterpart(*step)) == 0) return Sameness::differs;
    worst = std::min(worst, of_step(*step));
  }
  return unmatched.empty() ? worst : Sameness::differs;
}

}  // namespace kg::gate
