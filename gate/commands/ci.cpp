// The whole gate: configure, build, CTest, judge and report.
#include <unistd.h>

#include "builds/ctest.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/verdict.hpp"
#include "plan/comparison.hpp"
#include "plan/project.hpp"
#include "plan/summary.hpp"
#include "report/report.hpp"
#include "store/presets.hpp"
#include "store/secrets.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

// kernelgate's own build, unless the current folder is another project.
fs::path usual_build_dir() {
  const fs::path own = default_build_dir();
  if (own.empty()) return "build";
  return fs::exists("CMakeLists.txt") && !fs::equivalent(read_suite(own).source_dir, ".") ? "build" : own;
}

class CiCommand : public Command {
 public:
  Usage usage() override {
    return {
        "ci",
        "Configure, build, test and judge: the whole gate",
        {{{"--build", &build_,
           "A build folder, configured if it is new; by default kernelgate's own, or build", "DIR"}},
         project_options(project_),
         {{"--base", &base_, "The commit that judges the change, in place of the baselines", "REVISION"},
          {"--all", &all_, "Also run what the change leaves as it is"},
          {"--nightly", &nightly_, "Also run the nightly tier"}},
         outputs_.options()},
    };
  }

  int run() override {
    return outputs_.deliver([&] {
      Verdict verdict = verdict_of([&] { return gate(); });
      hide_secrets(verdict, project_.build_dir);
      verdict.label(project_.gpu, "");  // of a failure before any card was met
      if (!project_.gpu.empty() && project_.gpu != "native")
        verdict.runners[project_.gpu] =
            verdict.gpu(project_.gpu).empty() ? project_.gpu : verdict.gpu(project_.gpu);
      if (const std::optional<RunFiles> files = run_files()) {
        discard_file(files->comparison());
        write_file(files->summary(), format_verdict(verdict));
        write_file(files->page(), report::html(verdict));
      }
      return verdict;
    });
  }

 private:
  [[nodiscard]] std::optional<RunFiles> run_files() const {
    if (project_.build_dir.empty() || !fs::exists(project_.build_dir / "CMakeCache.txt")) return std::nullopt;
    return RunFiles{Suite{.build_dir = project_.build_dir}};
  }

  Verdict gate() {
    if (!project_.is_named()) project_.build_dir = build_.empty() ? usual_build_dir() : fs::path{build_};
    project_.configure();
    if (const std::optional<RunFiles> files = run_files()) files->begin();
    // Before a long build.
    if (!base_.empty()) require_commit(read_suite(project_.build_dir).source_dir, base_);
    project_.build();

    const Suite suite = read_suite(project_.build_dir);
    begin_run(suite, base_, all_, getpid());
    const Exit exit =
        project_.test(suite, nightly_, {{kDriver, std::to_string(getpid())}, {kBaseVariable, ""}});
    Verdict verdict = summarise(suite).value_or(Verdict{});
    if (verdict.plan.empty()) {
      verdict.add_finding(Effect::undecided, Why::no_test_ran, Why::enable_testing);
    } else if (!exit.ok() && verdict.effect() == Effect::pass) {
      verdict.add_finding(Effect::undecided, {Why::ctest_itself_failed, exit.describe()},
                          Why::read_ctests_output);
    } else if (verdict.effect() == Effect::pass && verdict.partial()) {
      require_selected_tests(verdict, suite);
    }
    return verdict;
  }

  // A preset's filter may leave tests out, which the review sees. Nothing else may.
  void require_selected_tests(Verdict& verdict, const Suite& suite) const {
    const std::string preset = project_.preset + (nightly_ && !project_.preset.empty() ? "-nightly" : "");
    std::set<std::string> selected;
    for (const ListedTest& test :
         list_tests(suite, read_presets(suite.source_dir, preset).test.value_or(TestPreset{}).filter))
      selected.insert(test.name);
    std::vector<std::string> left;
    for (const Planned& planned : verdict.with_outcome(Outcome::not_run)) {
      if (selected.contains(planned.name)) left.push_back(planned.name);
    }
    if (left.empty()) return;
    verdict.add_finding(Effect::undecided, {Why::ctest_did_not_run, left}, Why::remove_what_stops_ctest);
  }

  Project project_;
  std::string build_;
  std::string base_ = setting(kBaseVariable);
  bool all_ = all_is_asked_for();
  bool nightly_ = false;
  Outputs outputs_{.brief = true};
};

}  // namespace

std::unique_ptr<Command> ci_command() {
  return std::make_unique<CiCommand>();
}

}  // namespace kg::gate::commands
