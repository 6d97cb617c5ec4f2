// The commands that work on a build.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/publish.hpp"
#include "model/units.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace kg::gate::cli {
namespace {

using Work = std::function<Verdict(const gate::Suite&)>;

// CTest turns every failure into one exit code, so each of its tests leaves its verdict in a file as well.
Verdict run_on_suite(const Arguments& arguments, const Work& work) {
  return verdict_of([&] {
    const gate::Suite suite = gate::read_suite(arguments.build);
    const auto save = [&](Verdict verdict) {
      verdict.label(suite.gpu == "none" ? "host" : suite.gpu, "");
      if (std::string name = arguments.test.name; !name.empty()) {
        std::ranges::replace(name, '/', '+');
        gate::write_file(verdict_folder(suite) / (name + ".json"), gate::format_verdict(verdict));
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
  std::cout << fmt::format("Write {}? [y/N] ", gate::count_of(files, "file")) << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  return answer == "y" || answer == "Y" || answer == "yes";
}

Verdict carry_out(gate::Proposal proposal, bool accepted) {
  Verdict& verdict = proposal.verdict;
  if (verdict.effect() != Effect::pass) return verdict;
  verdict.steps.clear();
  if (proposal.files.empty()) {
    verdict.add_step(Effect::pass, "Nothing to do. Nothing moved, so the baselines stay as they are.");
  } else if (accepted || user_accepts(verdict, proposal.files.size())) {
    gate::replace_files(proposal.files);
    for (const gate::Replacement& file : proposal.files) {
      verdict.add_finding(Effect::pass, "Wrote " + gate::shown_path(file.path));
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
  return judge_suite(arguments, [&](const gate::Suite& suite) {
    return carry_out(gate::propose_update(suite, arguments.selection, arguments.update), arguments.accept);
  });
}

int resources(const Arguments& arguments) {
  return judge_suite(arguments, [&](const gate::Suite& suite) {
    return arguments.accept ? carry_out(gate::propose_resources(suite, arguments.update.request.reason), true)
                            : gate::check_resources(suite);
  });
}

int doctor(const Arguments& arguments) {
  if (!arguments.build.empty() || !gate::default_build_dir().empty()) {
    return judge_suite(arguments, gate::doctor);
  }
  return publish(verdict_of([] { return gate::doctor({}); }), arguments.outputs);
}

int test(const Arguments& arguments) {
  const Verdict verdict =
      run_on_suite(arguments, [&](const gate::Suite& suite) { return gate::test(suite, arguments.test); });
  // GoogleTest has printed its own failures.
  const bool said_already = verdict.findings.empty() && verdict.tests.size() == 1;
  if (!said_already) return publish(verdict, {});
  const gate::TestRow& row = verdict.tests.front();
  if (!row.note.empty()) {
    std::cout << fmt::format("kernelgate: {} {}: {}\n", row.name, row.skipped ? "skipped" : "failed",
                             row.note.substr(0, row.note.find('\n')));
  }
  return row.skipped ? kSkipExitCode : gate::exit_code(row.effect);
}

}  // namespace kg::gate::cli
