// The small commands that CTest and kernelgate itself call around a run.
#include <fmt/format.h>
#include <unistd.h>
#include <iostream>

#include "builds/ctest.hpp"
#include "builds/targets.hpp"
#include "commands/command.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/ctest.hpp"
#include "formats/googletest.hpp"
#include "formats/probe.hpp"
#include "measure/cards/card_slots.hpp"
#include "measure/cards/cards.hpp"
#include "measure/tests/test_run.hpp"
#include "plan/arrangement.hpp"
#include "plan/comparison.hpp"
#include "plan/summary.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

class BeginCommand : public Command {
 public:
  Usage usage() override {
    return {"begin", "Remove what the last ctest run left, and prepare the base", {{build_option(build_)}}};
  }

  int run() override {
    if (!hooks_are_needed()) return 0;
    const Suite suite = read_suite(build_);
    begin_run(suite, {setting(kBaseVariable), all_is_asked_for()}, getppid());
    arrange_run(suite, filter_of_parent(suite), getppid());
    return 0;
  }

 private:
  std::string build_;
};

class SummaryCommand : public Command {
 public:
  Usage usage() override {
    return {"summary", "Merge the verdicts of a ctest run", {{build_option(build_)}}};
  }

  int run() override {
    if (!hooks_are_needed()) return 0;
    const Suite suite = read_suite(build_);
    const RunFiles files{suite};
    for (const auto& stale : {files.summary(), files.page()}) discard_file(stale);
    if (const std::optional<Verdict> verdict = summarise(suite, false)) {
      print("\nKernelGate's summary:\n\n");
      // ctest has its own exit code, and would add an error of its own to any other.
      static_cast<void>(
          Outputs{.json = files.summary(), .html = files.page(), .extent = report::Extent::one_screen}
              .publish(*verdict));
    }
    return 0;
  }

 private:
  std::string build_;
};

// Prints a call of kernelgate_add_case, in CMake's language, for each case of a GoogleTest program.
class DiscoverCommand : public Command {
 public:
  Usage usage() override {
    return {"discover",
            "List the cases of a GoogleTest program",
            {{{.name = "--program", .value = &program_, .required = true}}}};
  }

  int run() override {
    const std::vector<std::string> names = list_cases(program_);
    for (const std::string& name : names) {
      std::cout << fmt::format("kernelgate_add_case({} {})\n", cmake_argument(name),
                               cmake_argument(filter_for_case(name, names)));
    }
    return 0;
  }

 private:
  std::string program_;
};

class ProbeCommand : public Command {
 public:
  Usage usage() override {
    return {"probe", "Print what the driver says of each card", {{{"--stay", &stays_}}}};
  }

  int run() override {
    std::cout << format_probe(probe_cards());
    if (stays_) pause();  // until its parent ends it
    return 0;
  }

 private:
  bool stays_ = false;
};

// The build's GPU is there, its driver can run the build, and the build is of today's sources.
Verdict preflight(const Suite& suite) {
  const std::optional<Comparison> comparison = comparison_of_this_run(suite);
  const std::filesystem::path last_label = RunFiles{suite}.last_label();
  std::string label = suite.gpu == "native" ? bytes_if_present(last_label) : suite.label();
  Verdict verdict{.tests = {{{.name = "preflight"}}}};
  if (!comparison || comparison->needs_a_card || label.empty()) {
    const std::vector<Card> cards = find_cards(suite, Purpose::correctness);
    note_cards(suite, cards);
    const Card& card = cards.front();
    if (suite.gpu != "native" && !names_card(suite.gpu, card.identity))
      verdict.add_finding(Effect::pass, {Why::runs_on_a_newer_card, suite.gpu, card.name()});
    label = label_for(card, suite);
    write_file(last_label, label);
  }
  if (setting(kDriver).empty()) require_current_build(suite);  // kernelgate ci has just built it
  verdict.label(label, "");
  return verdict;
}

class PreflightCommand : public Command {
 public:
  Usage usage() override { return {"preflight", "Find the build's GPU", {job_.options()}}; }

  int run() override { return job_.deliver(preflight); }

 private:
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> begin_command() {
  return std::make_unique<BeginCommand>();
}

std::unique_ptr<Command> summary_command() {
  return std::make_unique<SummaryCommand>();
}

std::unique_ptr<Command> discover_command() {
  return std::make_unique<DiscoverCommand>();
}

std::unique_ptr<Command> probe_command() {
  return std::make_unique<ProbeCommand>();
}

std::unique_ptr<Command> preflight_command() {
  return std::make_unique<PreflightCommand>();
}

}  // namespace kg::gate::commands
