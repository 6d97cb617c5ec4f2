#include <fmt/format.h>

#include <algorithm>

#include "commands/publish.hpp"
#include "formats/trace_log.hpp"
#include "measure/cards/cards.hpp"
#include "measure/cards/locked_cards.hpp"
#include "measure/sources/tracing.hpp"
#include "report/report.hpp"
#include "report/sentences.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

class TraceCommand : public Command {
 public:
  Usage usage() override {
    return {
        "trace",
        "Run any CUDA program, and write its GPU time and its counts as a result file",
        {{{"command", &command_, "The program and its arguments, after --", "", true},
          {"-o,--output", &output_, "The result file; by default trace.json", "FILE"},
          {"--range", &options_.ranges, "Only NVTX ranges that match; * is any text. Repeatable.", "PATTERN"},
          {"--skip", &options_.skipped,
           "Leave out these ranges and all inside them, as one named warmup is. Repeatable.", "PATTERN"},
          {"--warmup", &options_.warmup_passes, "How many first passes through each range to leave out"},
          {"--name", &options_.name, "The benchmark's name if there is no range; by default program",
           "NAME"}}}};
  }

  int run() override {
    protect_from_overwriting({output_}, command_);
    discard_file(output_);
    const Verdict verdict = verdict_of([&] { return trace(); });
    return verdict.effect() == Effect::pass ? 0 : Outputs{}.publish(verdict);
  }

 private:
  void run_command_in(const std::filesystem::path& folder, const std::vector<Card>& cards) const {
    const LockedCards locked{cards, GpuLock::Use::alone};
    gate::Command command{.arguments = command_,
                          .environment = locked.variables(),
                          .limit = std::chrono::hours{24},
                          .on_line = [](const std::string& line) { print(line + '\n'); }};
    command.environment.erase("CUDA_VISIBLE_DEVICES");  // it sees what it would without us
    const Exit exit = execute(under_the_tracer(command, folder));
    if (const std::string last = exit.output.substr(exit.output.rfind('\n') + 1); !last.empty())
      print(last + '\n');
    if (exit.code == 127 && exit.output.starts_with("cannot start "))
      throw InputError{command_.front(), "it cannot be started"};
    if (!exit.ok()) {
      throw Stop{Effect::fail, fmt::format("{} {}, so nothing was written.", command_.front(), exit.status),
                 "Make it work by itself first."};
    }
  }

  [[nodiscard]] Verdict trace() const {
    const std::vector<Card> cards = find_cards({.uses_kit = false}, Purpose::timing);
    const Card& card = cards.front();
    const TemporaryFolder folder;
    run_command_in(folder.path(), cards);
    Run run = read_trace(folder.path(), options_);
    for (const std::string& pattern : options_.ranges) {
      if (std::ranges::none_of(run.benchmarks,
                               [&](const auto& item) { return matches(pattern, item.first); }))
        throw InputError{"--range " + pattern, "the program entered no such range; * stands for any text"};
    }
    run.environment.insert(card.identity.begin(), card.identity.end());
    run.environment["commit"] = describe_commit(".");
    write_file(output_, format_traced_run(run));
    print(report::terminal(run) + fmt::format("Wrote {}.\n", output_));

    if (run.lacks_ranges) tell(report::describe({{Why::trace_has_no_range, command_.front()}}));

    std::set<std::string> problems;
    for (const auto& [name, measured] : run.benchmarks) {
      if (measured.status == RunStatus::unmeasured) problems.insert(measured.message);
    }
    Verdict verdict;
    for (const std::string& problem : problems) {
      verdict.add_finding(Effect::undecided, {Why::trace_incomplete, problem}, Why::trace_again);
    }
    return verdict;
  }

  std::vector<std::string> command_;
  std::string output_ = "trace.json";
  TraceOptions options_;
};

}  // namespace

std::unique_ptr<Command> trace_command() {
  return std::make_unique<TraceCommand>();
}

}  // namespace kg::gate::commands
