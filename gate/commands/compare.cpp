#include <fmt/format.h>

#include <algorithm>

#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "commands/result_files.hpp"
#include "store/baselines.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

// Such a file's names hold the device's number, so a baseline of one GPU would miss them all.
void require_one_device(const std::vector<Run>& runs, const Baseline& baseline) {
  for (const Run& run : runs) {
    const auto is_known = [&](const auto& benchmark) {
      return baseline.benchmarks.contains(benchmark.first);
    };
    if (run.covers_several_devices && std::ranges::none_of(run.benchmarks, is_known)) {
      throw InputError{
          run.file,
          "it covers several GPUs, and the baseline does not; pick one by its number with --device"};
    }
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
    const std::optional<Baseline> baseline = read_baseline(baseline_);
    const std::vector<Run> runs = results_.read(policy, baseline);
    if (baseline) require_one_device(runs, *baseline);
    Conditions conditions{.today = today(),
                          .record_command = fmt::format("kernelgate record --baseline {} RESULT.json...",
                                                        shell_word(baseline_)),
                          .attribute_command = "kernelgate attribute"};
    if (!selection_.patterns.empty())
      conditions.selected = [&](const std::string& name) { return selection_.includes(name); };
    Verdict verdict = judge(runs, StoredReference{baseline}, policy, conditions);
    require_every_pattern(verdict, selection_);
    if (!baseline) verdict.add_finding(Effect::pass, baseline_ + " does not exist.");
    if (verdict.partial() || results_.policy_file.empty()) return verdict;
    // Only a notice: one policy serves several programs, and these files may be those of one.
    std::set<std::string> names;
    for (const Row& row : verdict.benchmarks) names.insert(row.name);
    for (const std::string& problem : policy.unmatched(names))
      verdict.add_finding(Effect::pass, problem + " in these files");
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
