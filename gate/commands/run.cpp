#include <algorithm>

#include "builds/environment.hpp"
#include "builds/reads.hpp"
#include "builds/reuse.hpp"
#include "builds/targets.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/baseline_folder.hpp"
#include "formats/comparison.hpp"
#include "judge/pytest_cases.hpp"
#include "plan/comparison.hpp"
#include "plan/coverage.hpp"
#include "plan/parts.hpp"
#include "plan/pipeline.hpp"
#include "store/verdicts.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

Edits edits_of(const Suite& base, const Program& program) {
  Edits edits{.after = parse_folder(read_folder(program.baselines), "")};
  try {
    if (const Program* before = base.find_program(program.name))
      edits.before = parse_folder(read_folder(before->baselines), "the base's ");
  } catch (const InputError&) {
    edits.before = {};  // the review has named that folder, and every reason counts as new
  }
  return edits;
}

// Judges programs against their baselines, or against the base that a comparison has prepared.
class Gate {
 public:
  Gate(const Suite& suite, const Selection& selection, std::optional<Comparison> comparison, bool is_nightly)
      : suite_(suite), selection_(selection), comparison_(std::move(comparison)), is_nightly_(is_nightly) {
    if (!comparison_ || comparison_->base_build.empty()) return;
    if (!comparison_->cache_name.empty()) held_.emplace(comparison_->cache_name);
    base_ = read_base_suite(comparison_->base_build, suite);
  }

  [[nodiscard]] bool needs_no_run(const Part& part) const {
    return selection_.patterns.empty() && is_unchanged(part) && !is_edited(part);
  }

  Verdict judge(Bench& bench, const Part& part, bool is_under_ctest, const Interim& interim) const {
    Subject subject{part, selection_, base_ ? &*base_ : nullptr, nullptr,
                    find_baseline(part.program, bench.environment())};
    if (is_under_ctest && comparison_ && !comparison_->changed.kernels.empty()) {
      subject.after_measuring = [this](const ProgramSource& source, const Run& run) {
        list_timed_kernels(suite_, *comparison_, source, run);
      };
    }
    Evidence evidence{.conditions = bench.conditions(selection_)};
    evidence.conditions.is_nightly = is_nightly_;
    evidence.conditions.is_under_ctest = is_under_ctest;
    // A program that is the base's own has only an edited baseline to be judged by.
    const std::optional<Baseline>& baseline = subject.stored.baseline;
    const bool has_a_baseline =
        baseline && hardware_differences(baseline->environment, bench.environment()).empty();
    if (comparison_ && !(is_unchanged(part) && has_a_baseline))
      ask_the_base(evidence, *comparison_, bench, part);
    try {
      if (reads_nothing_that_differs(bench, part)) return unchanged_verdict(part.program.test_name());
      return judge_program(bench, subject, read_policy_in(part.program.baselines), std::move(evidence),
                           interim);
    } catch (const IsolationError&) {
      if (held_) held_->forget();  // it may have kept what it read
      forbid_reuse(suite_);
      throw;
    }
  }

 private:
  [[nodiscard]] bool is_unchanged(const Part& part) const {
    return comparison_ && comparison_->unchanged_programs.contains(part.program.name);
  }
  [[nodiscard]] bool is_edited(const Part& part) const {
    return comparison_ && comparison_->edited_programs.contains(part.program.name);
  }

  [[nodiscard]] bool reads_nothing_that_differs(Bench& bench, const Part& part) const {
    const std::string& name = part.program.name;
    if (!comparison_ || !base_ || !comparison_->unchanged_by_reads.contains(name) || is_edited(part) ||
        !selection_.patterns.empty())
      return false;
    // A run that failed may have stopped before it read all that it would.
    const std::shared_ptr<const Survey> survey = bench.find_survey(*base_, name);
    if (!survey || judge_cases(*survey, nullptr).effect() != Effect::pass) return false;
    const std::filesystem::path file = first_difference(survey->reads, Folders{*base_}, Folders{suite_},
                                                        bench.isolation_from(*base_).sources);
    if (!file.empty()) progress(name + " runs, because of " + shown_path(file));
    return file.empty();
  }

  void ask_the_base(Evidence& evidence, const Comparison& comparison, Bench& bench, const Part& part) const {
    evidence.question = Question::base;
    if (!base_) {
      evidence.with_base.failure = "";
      return;
    }
    evidence.conditions.suite_size = comparison.suite_size;
    if (is_edited(part)) evidence.edits = edits_of(*base_, part.program);
    const std::filesystem::path isolation = RunFiles{suite_}.isolation();
    bench.set_isolation(*base_, parse_isolation(read_file(isolation), isolation));
  }

  const Suite& suite_;
  const Selection& selection_;
  std::optional<Comparison> comparison_;
  bool is_nightly_;
  std::optional<CachedFolder> held_;  // keeps the base's build in the cache
  std::optional<Suite> base_;
};

class RunCommand : public Command {
 public:
  Usage usage() override {
    return {"run",
            "Measure a build's benchmarks and judge them against their baselines, or KERNELGATE_BASE",
            {selection_options(selection_),
             {{"--nightly", &is_nightly_,
               "Pair every benchmark whose stored time cannot gate it with the baseline's commit"}},
             job_.options()}};
  }

  int run() override {
    bool is_unchanged = false;
    const int code = job_.deliver([&](const Suite& suite) {
      Verdict verdict = judge(suite);
      require_every_pattern(verdict, selection_);
      is_unchanged = verdict.outcome() == Outcome::unchanged;
      return verdict;
    });
    return is_unchanged && !job_.test_name.empty() ? kSkipExitCode : code;
  }

 private:
  [[nodiscard]] Verdict judge(const Suite& suite) {
    const bool is_a_test = !job_.test_name.empty();
    if (!is_a_test) require_current_build(suite);  // under CTest, the preflight has
    const std::vector<Part> parts = parts_of(suite, selection_);
    Verdict verdict;
    std::optional<Comparison> comparison = comparison_of_this_run(suite);
    if (!comparison && !setting(kBaseVariable).empty())
      comparison = prepare_comparison(suite, {setting(kBaseVariable), all_is_asked_for()}, verdict);
    const Gate gate{suite, selection_, std::move(comparison),
                    is_nightly_ || (is_a_test && std::filesystem::exists(RunFiles{suite}.nightly_mark()))};
    std::optional<Bench> bench;
    if (!std::ranges::all_of(parts, [&](const Part& part) { return gate.needs_no_run(part); }))
      bench.emplace(suite, parts);
    verdict.merge(judge_each(
        suite, parts, bench ? gpu_key(bench->card().identity) : "",
        [&](const Part& part, const Interim& interim) {
          return !bench || gate.needs_no_run(part) ? unchanged_verdict(part.program.test_name())
                                                   : gate.judge(*bench, part, is_a_test, interim);
        },
        after(verdict, job_.interim())));
    return verdict;
  }

  Selection selection_;
  bool is_nightly_ = false;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace kg::gate::commands
