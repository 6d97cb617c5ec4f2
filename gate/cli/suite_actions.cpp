// The commands that work on a build.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/publish.hpp"
#include "judge/files.hpp"
#include "judge/units.hpp"
#include "run/process.hpp"

namespace kg::cli {
namespace {

using judge::Effect;
using judge::Verdict;
using Work = std::function<Verdict(const runner::Suite&)>;

// CTest turns every failure into one exit code, so each of its tests leaves its verdict in a file as well.
Verdict run_on_suite(const Arguments& arguments, const Work& work) {
  return verdict_of([&] {
    const runner::Suite suite = runner::read_suite(arguments.build);
    const auto save = [&](Verdict verdict) {
      verdict.label(suite.gpu == "none" ? "host" : suite.gpu, "");
      if (std::string name = arguments.test.name; !name.empty()) {
        std::ranges::replace(name, '/', '+');
        judge::write_file(verdict_folder(suite) / (name + ".json"), judge::format_verdict(verdict));
      }
      return verdict;
    };
    save({.tests = {{{.name = arguments.test.name,
                      .effect = Effect::undecided,
                      .note = "It started, but was killed before it ended."}}}});
    return save(verdict_of([&] { return work(suite); }));
  });
}

bool user_accepts(const Verdict& verdict, std::size_t files) {
  if (isatty(STDIN_FILENO) != 1) return false;
  Verdict shown = verdict;
  shown.steps = {{.note = "Check the table, and answer below."}};
  print(shown);
  std::cout << fmt::format("Write {}? [y/N] ", judge::count_of(files, "file")) << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes";
}

Verdict carry_out(runner::Proposal proposal, bool accepted) {
  Verdict& verdict = proposal.verdict;
  if (verdict.effect() != Effect::pass) return verdict;
  verdict.steps.clear();
  if (proposal.files.empty()) {
    verdict.add_step(Effect::pass, "Nothing to do. Nothing moved, so the baselines stay as they are.");
  } else if (accepted || user_accepts(verdict, proposal.files.size())) {
    runner::replace_files(proposal.files);
    for (const runner::Replacement& file : proposal.files) {
      verdict.add_finding(Effect::pass, "Wrote " + runner::shown_path(file.path));
    }
    verdict.add_step(Effect::pass, "Review the diff, and commit it.");
  } else {
    verdict.add_finding(Effect::undecided, "The update was not accepted, so nothing was written.",
                        "To accept it, run it again with --yes.");
  }
  return verdict;
}

}  // namespace

int judge_suite(const Arguments& arguments, const Work& work) {
  return publish(run_on_suite(arguments, work), arguments.outputs);
}

int update(const Arguments& arguments) {
  return judge_suite(arguments, [&](const runner::Suite& suite) {
    return carry_out(runner::propose_update(suite, arguments.selection, arguments.update), arguments.accept);
  });
}

int resources(const Arguments& arguments) {
  return judge_suite(arguments, [&](const runner::Suite& suite) {
    return arguments.accept
               ? carry_out(runner::propose_resources(suite, arguments.update.request.reason), true)
               : runner::check_resources(suite);
  });
}

int doctor(const Arguments& arguments) {
  if (!arguments.build.empty() || !runner::default_build_dir().empty()) {
    return judge_suite(arguments, runner::doctor);
  }
  return publish(verdict_of([] { return runner::doctor({}); }), arguments.outputs);
}

int test(const Arguments& arguments) {
  const Verdict verdict = run_on_suite(
      arguments, [&](const runner::Suite& suite) { return runner::test(suite, arguments.test); });
  // GoogleTest has printed its own failures.
  const bool said_already = verdict.findings.empty() && verdict.tests.size() == 1;
  if (!said_already) return publish(verdict, {});
  const judge::TestRow& row = verdict.tests.front();
  if (!row.note.empty()) {
    std::cout << fmt::format("kernelgate: {} {}: {}\n", row.name, row.skipped ? "skipped" : "failed",
                             row.note.substr(0, row.note.find('\n')));
  }
  return row.skipped ? kSkipExitCode : judge::exit_code(row.effect);
}

}  // namespace kg::cli
