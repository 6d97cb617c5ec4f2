// The whole gate: configure, build, CTest, judge and report.
#include <unistd.h>

#include "builds/reuse.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/verdict.hpp"
#include "measure/cards/cards.hpp"
#include "plan/arrangement.hpp"
#include "plan/comparison.hpp"
#include "plan/packs.hpp"
#include "plan/project.hpp"
#include "report/report.hpp"
#include "store/secrets.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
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
          {"--verbose", &verbose_, "Show what CMake, the build and CTest print, and the whole verdict"},
          {"--nightly", &nightly_, "Also run the nightly tier"},
          {.name = "--shard",
           .value = &shard_,
           .help = "Run only the K-th of N shares of the tests",
           .type = "K/N",
           .objection =
               [](const std::string& text) {
                 return parse_shard(text) ? "" : "write K/N, with K from 1 to N";
               }},
          {.name = "--pack",
           .value = &pack_,
           .help = "Run nothing, and write the builds to a file. This needs no GPU.",
           .type = "FILE",
           .excludes = {"--shard", "--nightly"}},
          {.name = "--from",
           .value = &from_,
           .help = "Run the builds in such a file. This needs no compiler and no repository.",
           .type = "FILE",
           .excludes = {"--pack", "--build", "--preset", "-D", "--base", "--all"}}},
         outputs_.options()},
    };
  }

  int run() override {
    if (verbose_) outputs_.extent = report::Extent::everything;
    return outputs_.deliver(
        [&] {
          QuietOutput output{verbose_};
          Verdict verdict = verdict_of([&] { return from_.empty() ? gate(output) : run_pack(output); });
          complete(verdict);
          if (const std::optional<RunFiles> files = run_files()) {
            discard_file(files->comparison());
            if (from_.empty()) outputs_.page = shown_path(files->page());
          }
          keep(verdict);
          return verdict;
        },
        {pack_, from_});
  }

 private:
  [[nodiscard]] std::optional<RunFiles> run_files() const {
    if (project_.build_dir.empty() || !fs::exists(project_.build_dir / "CMakeCache.txt")) return std::nullopt;
    return RunFiles{Suite{.build_dir = project_.build_dir}};
  }

  void complete(Verdict& verdict) const {
    hide_secrets(verdict, project_.build_dir);
    verdict.label(project_.gpu, "");  // of a failure before any card was met
    if (!project_.gpu.empty() && project_.gpu != "native")
      verdict.runners[project_.gpu] =
          verdict.gpu(project_.gpu).empty() ? project_.gpu : verdict.gpu(project_.gpu);
  }

  void keep(const Verdict& verdict) const {
    const std::optional<RunFiles> files = run_files();
    if (!files) return;
    write_file(files->summary(), format_verdict(verdict));
    write_file(files->page(), report::html(verdict));
  }

  void leave(Verdict found) {
    complete(found);
    keep(unfinished(found));
    outputs_.leave(std::move(found));
  }

  Verdict gate(QuietOutput& output) {
    if (!project_.is_named()) project_.build_dir = build_.empty() ? usual_build_dir() : fs::path{build_};
    project_.runs_elsewhere = !pack_.empty();
    if (!pack_.empty()) {
      protect_from_overwriting({pack_}, {});
      discard_file(pack_);  // so that a failure cannot leave an earlier commit's to be run
    }
    project_.configure();
    if (const std::optional<RunFiles> files = run_files()) {
      files->begin();
      output.log_to(files->log());
    }
    leave({});
    // Before a long build.
    if (!base_.empty()) require_commit(read_suite(project_.build_dir).source_dir, base_);
    project_.build();

    const Suite suite = read_suite(project_.build_dir);
    const auto judge = [&] {
      EarlyTests early;
      const auto start_early = [&](const Workspace& own, const std::vector<fs::path>& sources) {
        if (pack_.empty() && shard_.empty()) early.start(own, sources, project_.filter(suite, nightly_, {}));
      };
      begin_run(suite, {base_, all_, true, start_early}, getpid());
      early.keep_changed(stored_comparison(suite).value_or(Comparison{}).unchanged_tests);
      return pack_.empty() ? run_tests(project_, suite, tests_to_run(output))
                           : pack_builds(project_, suite, pack_);
    };
    const bool may_reuse = !is_reuse_forbidden(suite);
    Verdict verdict = judge();
    if (!may_reuse || !is_reuse_forbidden(suite)) return verdict;
    tell("one side opened a file of the other's, so the base is compiled whole and the gate runs again");
    return judge();
  }

  Verdict run_pack(QuietOutput& output) {
    progress("unpacking " + from_);
    const Unpacked& unpacked = unpacked_.emplace(from_);
    if (!project_.gpu.empty()) find_cards({.gpu = project_.gpu, .uses_kit = false}, Purpose::correctness);
    if (project_.gpu.empty()) project_.gpu = unpacked.pack().gpu;
    project_.preset = unpacked.pack().preset;
    project_.build_dir = unpacked.build_dir();
    output.log_to(RunFiles{Suite{.build_dir = project_.build_dir}}.log());
    return run_packed_tests(project_, unpacked, tests_to_run(output));
  }

  [[nodiscard]] TestsToRun tests_to_run(const QuietOutput& output) {
    return {nightly_, parse_shard(shard_).value_or(Shard{}),
            [this](Verdict found) { leave(std::move(found)); }, output.progress_file()};
  }

  Project project_;
  std::string build_;
  std::string base_ = setting(kBaseVariable);
  std::string shard_;
  std::string pack_;
  std::string from_;
  std::optional<Unpacked> unpacked_;
  bool all_ = all_is_asked_for();
  bool nightly_ = false;
  bool verbose_ = false;
  Outputs outputs_{.extent = report::Extent::one_screen};
};

}  // namespace

std::unique_ptr<Command> ci_command() {
  return std::make_unique<CiCommand>();
}

}  // namespace kg::gate::commands
