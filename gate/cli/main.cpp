// The command line. docs/commands.md describes it.
#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "cli/publish.hpp"
#include "measure/cards.hpp"
#include "report/wording.hpp"

namespace kg::gate::cli {
namespace {

constexpr int kUsageExitCode = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", KERNELGATE_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit codes: 0 pass; 1 the change is at fault; 2 bad usage or an unreadable file; 3 no verdict.");
    add_file_commands();
    add_measuring_commands();
    add_upkeep_commands();
    add_ctest_commands();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (argc > 1 && argv[1][0] != '-' && app_.get_subcommands().empty()) {
        std::cerr << "kernelgate: unknown command " << report::printable(argv[1]) << "; --help lists them\n";
        return kUsageExitCode;
      }
      return app_.exit(error) == 0 ? 0 : kUsageExitCode;
    }
    protect_inputs(arguments_);
    return actions_.at(app_.get_subcommands().front())(arguments_);
  }

 private:
  using Action = std::function<int(const Arguments&)>;

  static Action on_suite(const std::function<gate::Verdict(const gate::Suite&, const Arguments&)>& work) {
    return [work](const Arguments& arguments) {
      return judge_suite(arguments, [&](const gate::Suite& suite) { return work(suite, arguments); });
    };
  }

  CLI::App& add(const char* name, const char* description, Action action) {
    CLI::App* command = app_.add_subcommand(name, description);
    actions_[command] = std::move(action);
    return *command;
  }

  CLI::App& with_outputs(CLI::App& command) {
    Outputs& outputs = arguments_.outputs;
    command.add_option("--json", outputs.json, "Write the verdict as JSON")->type_name("FILE");
    command.add_option("--markdown", outputs.markdown, "Write a Markdown report")->type_name("FILE");
    command.add_option("--junit", outputs.junit, "Write JUnit XML")->type_name("FILE");
    command.add_option("--html", outputs.html, "Write a self-contained HTML report")->type_name("FILE");
    command.add_option("--annotations", outputs.annotations, "Write GitHub annotations")->type_name("FILE");
    return command;
  }

  CLI::App& with_build(CLI::App& command) {
    command
        .add_option("--build", arguments_.build,
                    "The build; by default kernelgate's own, or the current folder")
        ->type_name("DIR");
    command.add_option("--name", arguments_.test.name, "The CTest test that this is")->group("");
    return command;
  }

  CLI::App& with_filter(CLI::App& command) {
    command
        .add_option("--filter", arguments_.selection.patterns,
                    "Only benchmarks that match; * is any text. Repeatable.")
        ->type_name("PATTERN")
        ->allow_extra_args(false);
    return command;
  }

  CLI::App& with_selection(CLI::App& command) {
    command.add_option("programs", arguments_.selection.programs, "Only these benchmark programs");
    return with_filter(with_build(command));
  }

  CLI::App& with_base(CLI::App& command, std::size_t fewest) {
    CLI::Option_group* group = command.add_option_group("the base");
    group->add_option("--base", arguments_.base.build_dir, "A finished build of the other code")
        ->type_name("DIR");
    group->add_option("--commit", arguments_.base.commit, "A commit to build in a temporary folder")
        ->type_name("REVISION");
    group->require_option(fewest, 1);
    return command;
  }

  void add_reason(CLI::App& command) {
    const auto has_words = [](const std::string& text) {
      return text.find_first_not_of(" .\t\n") == std::string::npos ? "give the reason in words" : "";
    };
    command
        .add_option("--reason", arguments_.update.request.reason, "Why a slowdown or a removal is accepted")
        ->check(has_words);
  }

  void add_results(CLI::App& command) {
    command.add_option("--baseline", arguments_.baseline, "The baseline file")->type_name("FILE")->required();
    command
        .add_option("results", arguments_.files,
                    "Google Benchmark or NVBench JSON, one file for each process")
        ->type_name("FILE")
        ->required();
  }

  void add_policy(CLI::App& command) {
    command.add_option("--policy", arguments_.policy, "Tolerances, rules and waivers")->type_name("FILE");
  }

  void add_file_commands() {
    CLI::App& recording = add("record", "Write a baseline from result files", record);
    add_results(recording);
    add_reason(recording);

    CLI::App& comparing =
        with_outputs(with_filter(add("compare", "Judge result files against a baseline", compare)));
    add_results(comparing);
    add_policy(comparing);

    CLI::App& reporting = with_outputs(add("report", "Merge verdict files into one report", report));
    reporting.add_option("verdicts", arguments_.files, "Verdict files, or folders of them")->required();
    reporting.add_option("--expect", arguments_.expected, "A GPU whose results must be there. Repeatable.")
        ->type_name("GPU")
        ->allow_extra_args(false);
    reporting
        .add_option("--problem", arguments_.problems,
                    "A failure that left no verdict, such as a broken build. Repeatable.")
        ->allow_extra_args(false);

    CLI::App& reviewing = with_outputs(
        add("review", "Find loosened baselines and tolerances, and require their reasons", review));
    reviewing.add_option("--against", arguments_.against, "The target branch or commit")
        ->type_name("REVISION")
        ->required();
    reviewing.add_option("--baselines", arguments_.baselines, "The baselines folder")
        ->type_name("DIR")
        ->capture_default_str();
  }

  void add_measuring_commands() {
    with_outputs(
        with_selection(add("run", "Measure a build's benchmarks and judge them against their baselines",
                           on_suite([](const gate::Suite& suite, const Arguments& given) {
                             return gate::gate(suite, given.selection);
                           }))));

    const Action pair = on_suite([](const gate::Suite& suite, const Arguments& given) {
      return gate::paired(
          suite, given.selection, given.base,
          given.tolerance.empty() ? std::nullopt : std::optional{gate::parse_fraction(given.tolerance)});
    });
    with_outputs(
        with_base(with_selection(add("paired", "Judge a build against another, in turn on one card", pair)),
                  1))
        .add_option("--tolerance", arguments_.tolerance, "In place of the policy's, such as 0.5%");

    const Action split = on_suite([](const gate::Suite& suite, const Arguments& given) {
      return gate::attribute(suite, given.selection, given.base);
    });
    with_outputs(
        with_base(with_selection(add("attribute",
                                     "The driver or the code? Split each change since the baseline", split)),
                  0));

    CLI::App& calibrating = with_selection(
        add("calibrate", "Measure a runner's noise and false alarms, and propose tolerances", calibrate));
    calibrating.add_option("--runs", arguments_.calibration_runs, "Processes for each program")
        ->check(CLI::Range(gate::kFewestCalibrationRuns, std::size_t{1000}))
        ->capture_default_str();
    calibrating.add_option("--results", arguments_.files, "Use these result files, and measure nothing")
        ->type_name("FILE");
    add_policy(calibrating);
  }

  void add_upkeep_commands() {
    CLI::App& updating = with_outputs(with_selection(
        add("update", "Check the runner and the kernels, measure, and update the baselines", update)));
    updating.add_flag("-y,--yes", arguments_.accept, "Accept without asking");
    add_reason(updating);
    updating
        .add_flag("--accept-drift", arguments_.update.request.accept_drift,
                  "Reset the best time where the drift is past its limit")
        ->needs("--reason");
    updating.add_flag("--beside", arguments_.update.beside,
                      "Keep the baselines of the old driver or toolkit, and write new ones beside them");
    updating.add_option("--runs", arguments_.update.runs, "Processes for each program")
        ->check(CLI::Range(gate::kRunsForABaseline, std::size_t{1000}))
        ->capture_default_str();

    CLI::App& checking = with_outputs(with_build(
        add("resources", "Judge the kernels' registers, spills and occupancy; needs no GPU", resources)));
    checking.add_flag("--update", arguments_.accept, "Record them");
    add_reason(checking);

    with_outputs(with_build(add("doctor", "Say whether this runner is fit to be timed", doctor)));
    with_outputs(with_build(
        add("audit", "Check that the policy and the baselines name what exists",
            on_suite([](const gate::Suite& suite, const Arguments&) { return gate::audit(suite); }))));
  }

  // For CTest and for kernelgate itself. --help does not list them.
  void add_ctest_commands() {
    CLI::App& testing = *with_build(add("test", "Run GoogleTest cases on a locked GPU", test)).group("");
    gate::TestOptions& options = arguments_.test;
    testing.add_option("--program", options.program)->required();
    testing.add_option("--filter", options.filter);
    testing.add_option("--timeout", options.timeout_s);
    testing.add_option("--sanitizer", options.sanitizer)
        ->check(CLI::IsMember({"memcheck", "racecheck", "initcheck", "synccheck"}));
    testing.add_flag("--host", options.host);
    testing.add_flag("--alone", options.alone);
    testing.add_flag("--all-gpus", options.all_gpus);

    with_build(
        add("preflight", "Find the build's GPU",
            on_suite([](const gate::Suite& suite, const Arguments&) { return gate::preflight(suite); })))
        .group("");
    with_build(add("summary", "Merge the verdicts of a ctest run", summary)).group("");
    with_build(add("list-gpus", "Print CTest's resource specification", [](const Arguments& given) {
      std::cout << gate::resource_specification(gate::read_suite(given.build));
      return 0;
    })).group("");
    add("probe", "Print what the driver says of each card", [](const Arguments&) {
      std::cout << gate::probe_cards();
      return 0;
    }).group("");
  }

  CLI::App app_{"KernelGate: a regression and performance gate for CUDA kernels", "kernelgate"};
  Arguments arguments_;
  std::map<const CLI::App*, Action> actions_;
};

}  // namespace
}  // namespace kg::gate::cli

int main(int argc, char** argv) {
  // A limit on file size then fails the write, which is cleaned up, and does not kill the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return kg::gate::cli::CommandLine{}.run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "kernelgate: " << kg::gate::report::printable(error.what(), true) << '\n';
    return kg::gate::cli::kUsageExitCode;
  }
}
