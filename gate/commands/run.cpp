#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "measure/bench.hpp"
#include "model/units.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

// Every run is kept and the median decides, so a slow kernel cannot pass on one lucky process: it needs most
// of them.
constexpr int kRunsPerConfirmation = 4;
constexpr int kConfirmations = 2;

Verdict gate_program(Bench& bench, const Suite& suite, const Program& program, const Subset& subset,
                     Conditions conditions) {
  const Policy policy = read_policy_in(program.baselines);
  const Stored stored = find_baseline(program, environment_of(bench.card(), suite));
  std::vector<Run> runs{bench.run(suite, program, subset)};
  Verdict verdict = compare(stored.baseline, runs, policy, conditions);

  std::set<std::string> suspects = gate::suspects(verdict);
  if (suspects.empty()) {
    // Contention only slows a kernel down, so a pass stands. It is still worth knowing.
    if (bench.card().processes.value_or(0) != 0) {
      verdict.add_finding(Effect::pass, "Another process was using the GPU when this run began.");
    }
    return verdict;
  }
  for (int confirmation = 0; confirmation < kConfirmations && !suspects.empty(); ++confirmation) {
    progress(fmt::format("{}: measuring {} again, in {} fresh processes", program.name,
                         count_of(suspects.size(), "suspect"), kRunsPerConfirmation));
    for (int i = 0; i < kRunsPerConfirmation; ++i) {
      runs.push_back(bench.run(suite, program, subset_of(runs.front(), suspects)));
    }
    verdict = compare(stored.baseline, runs, policy, conditions);
    suspects = unsettled(verdict);
  }
  if (verdict.effect() == Effect::pass) return verdict;
  conditions.disturbance = bench.disturbance();
  return compare(stored.baseline, runs, policy, conditions);
}

}  // namespace

Verdict gate(const Suite& suite, const Selection& selection) {
  const std::vector<Part> parts = parts_of(suite, selection);
  Bench bench{suite};
  const Conditions conditions = bench.conditions(selection);
  return judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
    return gate_program(bench, suite, part.program, part.subset, conditions);
  });
}

std::vector<Calibration> calibrate(const Suite& suite, const Selection& selection, std::size_t runs) {
  const std::vector<Part> parts = parts_of(suite, selection);
  Bench bench{suite};
  const std::vector<std::vector<Run>> results = bench.run_in_rounds(parts, runs);
  const Conditions conditions = bench.conditions(selection);
  std::vector<Calibration> calibrations;
  calibrations.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    calibrations.push_back(calibrate(results[i], read_policy_in(parts[i].program.baselines), conditions));
  }
  return calibrations;
}

}  // namespace kg::gate
