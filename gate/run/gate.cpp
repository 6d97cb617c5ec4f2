#include <fmt/core.h>

#include <algorithm>

#include "judge/units.hpp"
#include "run/bench.hpp"
#include "run/commands.hpp"
#include "run/process.hpp"

namespace kg::runner {
namespace {

using judge::Effect;
using judge::Verdict;

// Every run is kept and the median decides, so a slow kernel cannot pass on one lucky process: it needs most
// of them.
constexpr int kRunsPerConfirmation = 4;
constexpr int kConfirmations = 2;

Verdict gate_program(Bench& bench, const Suite& suite, const Program& program, const Subset& subset,
                     judge::Conditions conditions) {
  const judge::Policy policy = judge::read_policy_in(program.baselines);
  const Stored stored = find_baseline(program, environment_of(bench.card(), suite));
  std::vector<judge::Run> runs{bench.run(suite, program, subset)};
  Verdict verdict = judge::compare(stored.baseline, runs, policy, conditions);

  std::set<std::string> suspects = judge::suspects(verdict);
  if (suspects.empty()) {
    // Contention only slows a kernel down, so a pass stands. It is still worth knowing.
    if (bench.card().processes.value_or(0) != 0) {
      verdict.add_finding(Effect::pass, "Another process was using the GPU when this run began.");
    }
    return verdict;
  }
  for (int confirmation = 0; confirmation < kConfirmations && !suspects.empty(); ++confirmation) {
    progress(fmt::format("{}: measuring {} again, in {} fresh processes", program.name,
                         judge::count_of(suspects.size(), "suspect"), kRunsPerConfirmation));
    for (int i = 0; i < kRunsPerConfirmation; ++i) {
      runs.push_back(bench.run(suite, program, subset_of(runs.front(), suspects)));
    }
    verdict = judge::compare(stored.baseline, runs, policy, conditions);
    suspects = judge::unsettled(verdict);
  }
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = bench.disturbance();
  return judge::compare(stored.baseline, runs, policy, conditions);
}

}  // namespace

Verdict gate(const Suite& suite, const Selection& selection) {
  const std::vector<Part> parts = parts_of(suite, selection);
  Bench bench{suite};
  const judge::Conditions conditions = bench.conditions(selection);
  return judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
    return gate_program(bench, suite, part.program, part.subset, conditions);
  });
}

std::vector<judge::Calibration> calibrate(const Suite& suite, const Selection& selection, std::size_t runs) {
  const std::vector<Part> parts = parts_of(suite, selection);
  Bench bench{suite};
  const std::vector<std::vector<judge::Run>> results = bench.run_in_rounds(parts, runs);
  const judge::Conditions conditions = bench.conditions(selection);
  std::vector<judge::Calibration> calibrations;
  calibrations.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    calibrations.push_back(
        judge::calibrate(results[i], judge::read_policy_in(parts[i].program.baselines), conditions));
  }
  return calibrations;
}

}  // namespace kg::runner
