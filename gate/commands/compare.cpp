#include <fmt/format.h>

#include <algorithm>

#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "commands/result_files.hpp"
#include "explain/explain.hpp"
#include "judge/decide.hpp"
#include "plan/parts.hpp"
#include "store/baselines.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

// Results that match nothing because of their program or their device are a mistake in the command, and no
// fault of the change.
void require_the_right_files(const std::vector<Run>& runs, const Baseline& baseline) {
  for (const Run& run : runs) {
    if (std::ranges::any_of(run.benchmarks,
                            [&](const auto& item) { return baseline.benchmarks.contains(item.first); }))
      return;
  }
  const auto& [name, entry] = *baseline.benchmarks.begin();
  const Run& run = runs.front();
  if (run.covers_several_devices != (name.find("/Device=") != std::string::npos)) {
    throw InputError{
        run.file,
        run.covers_several_devices
            ? "it covers several GPUs, and the baseline does not; pick one by its number with --device"
            : "the baseline covers several GPUs, and this does not; record it again with --device"};
  }
  const std::string& recorded = entry.measured.identity.program;
  const std::string& program = run.benchmarks.begin()->second.identity.program;
  if (!recorded.empty() && !program.empty() && recorded != program) {
    throw InputError{
        run.file,
        fmt::format(
            "it is from the program {}, and the baseline from {}; if they are one program, add --program {}",
            program, recorded, shell_word(recorded))};
  }
}

class CompareCommand : public Command {
 public:
  Usage usage() override {
    return {"compare",
            "Judge result files against a baseline",
            {{{"--baseline", &baseline_, "The baseline file", "FILE", true},
              results_.paths_option(),
              filter_option(selection_)},
             results_.options(),
             outputs_.options()}};
  }

  int run() override {
    std::vector<std::string> inputs = results_.paths;
    inputs.insert(inputs.end(), {baseline_, results_.policy_file});
    return outputs_.deliver([&] { return compare(); }, inputs);
  }

 private:
  [[nodiscard]] Verdict compare() const {
    const Policy policy = results_.policy();
    std::optional<Baseline> baseline = read_baseline(baseline_);
    std::vector<Run> runs = results_.read(policy, baseline);
    if (baseline) require_the_right_files(runs, *baseline);
    Conditions conditions{.today = today(),
                          .record_command = fmt::format("kernelgate record --baseline {} RESULT.json...",
                                                        shell_word(baseline_)),
                          .attribute_command = "kernelgate attribute"};
    if (!selection_.patterns.empty())
      conditions.selected = [&](const std::string& name) { return selection_.includes(name); };
    const Evidence evidence{Question::files, conditions, std::move(baseline), {std::move(runs)}};
    Verdict verdict = explain(decide(evidence, policy), evidence);
    require_every_pattern(verdict, selection_);
    if (!evidence.baseline) verdict.add_finding(Effect::pass, {Why::no_such_baseline, baseline_});
    if (verdict.partial() || results_.policy_file.empty()) return verdict;
    // Only a notice: one policy serves several programs, and these files may be those of one.
    std::set<std::string> names;
    for (const Row& row : verdict.benchmarks) names.insert(row.name);
    for (const std::string& problem : policy.unmatched(names))
      verdict.add_finding(Effect::pass, {Why::unmatched_in_these_files, problem});
    return verdict;
  }

  std::string baseline_;
  ResultFiles results_;
  Selection selection_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> compare_command() {
  return std::make_unique<CompareCommand>();
}

}  // namespace kg::gate::commands
