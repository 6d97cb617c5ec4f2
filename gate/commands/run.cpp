#include <algorithm>

#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "measure/against_base.hpp"
#include "measure/against_baseline.hpp"
#include "plan/comparison.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

class RunCommand : public Command {
 public:
  Usage usage() override {
    return {"run",
            "Measure a build's benchmarks and judge them against their baselines, or KERNELGATE_BASE",
            {selection_options(selection_), job_.options()}};
  }

  int run() override {
    bool is_unchanged = false;
    const int code = job_.deliver([&](const Suite& suite) {
      Verdict verdict = gate(suite);
      require_every_pattern(verdict, selection_);
      is_unchanged = verdict.outcome() == Outcome::unchanged;
      return verdict;
    });
    return is_unchanged && !job_.test_name.empty() ? kSkipExitCode : code;
  }

 private:
  [[nodiscard]] Verdict gate(const Suite& suite) const {
    if (job_.test_name.empty()) require_current_build(suite);  // under CTest, the preflight has
    const std::vector<Part> parts = parts_of(suite, selection_);
    Verdict verdict;
    std::optional<Comparison> comparison = comparison_of_this_run(suite);
    if (!comparison && !setting(kBaseVariable).empty()) {
      comparison = prepare_comparison(suite, setting(kBaseVariable), all_is_asked_for(), verdict);
    }
    std::optional<BaseJudge> base;
    if (comparison) base.emplace(suite, *comparison);
    const auto needs_no_run = [&](const Part& part) {
      return base && selection_.patterns.empty() && base->needs_no_run(part.program);
    };
    std::optional<Bench> bench;
    if (!std::ranges::all_of(parts, needs_no_run)) bench.emplace(suite);
    verdict.merge(
        judge_each(suite, parts, bench ? gpu_key(bench->card().identity) : "", [&](const Part& part) {
          if (!bench || needs_no_run(part)) return unchanged_verdict(part.program.test_name());
          return base ? base->judge(*bench, part, selection_)
                      : judge_against_baseline(*bench, part, bench->conditions(selection_));
        }));
    return verdict;
  }

  Selection selection_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace kg::gate::commands
