// The command line. docs/commands.md describes it.
#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <sstream>

#include "commands/command.hpp"
#include "commands/out_of_memory.hpp"
#include "measure/sources/tracing.hpp"
#include "model/text.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"

namespace kg::gate::commands {
namespace {

constexpr int kUsageExitCode = 2;

CLI::Option* add_value(CLI::App& command, const Option& option, bool* flag) {
  return command.add_flag(option.name, *flag, option.help);
}

CLI::Option* add_value(CLI::App& command, const Option& option, std::size_t* count) {
  constexpr std::size_t kLargestCount = 1000;
  return command.add_option(option.name, *count, option.help)
      ->check(CLI::Range(option.least, kLargestCount))
      ->capture_default_str();
}

CLI::Option* add_value(CLI::App& command, const Option& option, std::vector<std::string>* list) {
  return command.add_option(option.name, *list, option.help)
      ->allow_extra_args(option.takes_several || !option.name.starts_with('-'));
}

template <class Value>
CLI::Option* add_value(CLI::App& command, const Option& option, Value* value) {
  return command.add_option(option.name, *value, option.help);
}

void add_option(CLI::App& command, const Option& option) {
  CLI::Option* added =
      std::visit([&](auto* value) { return add_value(command, option, value); }, option.value);
  added->required(option.required);
  if (option.help.empty()) added->group("");
  if (!option.type.empty()) added->type_name(option.type);
  if (!option.needs.empty()) added->needs(option.needs);
  if (option.objection) added->check(option.objection);
  for (const std::string& other : option.excludes) added->excludes(other);
}

struct Group {
  const char* title;  // without one, --help leaves the group out
  std::vector<std::unique_ptr<Command> (*)()> commands;
};

std::vector<Group> command_groups() {
  return {
      {"Start here", {init_command, ci_command, update_command, doctor_command}},
      {"Tools",
       {run_command, paired_command, attribute_command, bisect_command, history_command, trace_command,
        race_command, record_command, compare_command, calibrate_command, rename_command, resources_command,
        audit_command}},
      {"For CI workflows", {report_command, review_command, comment_command, notes_command, propose_command}},
      // For the build, for CTest, and for kernelgate itself.
      {"",
       {test_command, sanitize_command, preflight_command, build_command, begin_command, summary_command,
        discover_command, probe_command}}};
}

int run(int argc, char** argv) {
  CLI::App app{"KernelGate: a regression and performance gate for CUDA kernels", "kernelgate"};
  app.set_version_flag("--version", KERNELGATE_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Exit codes: 0 pass; 1 the change is at fault; 2 bad usage or an unreadable file; 3 no verdict.");
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const Group& group : command_groups()) {
    for (const auto make : group.commands) {
      std::unique_ptr<Command> command = make();
      const Usage usage = command->usage();
      CLI::App* parser = app.add_subcommand(usage.name, usage.description)->group(group.title);
      for (const std::vector<Option>& options : usage.options) {
        for (const Option& option : options) add_option(*parser, option);
      }
      commands[parser] = std::move(command);
    }
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc > 1 && argv[1][0] != '-' && app.get_subcommands().empty()) {
      tell(std::string{"unknown command "} + argv[1] + "; --help lists them");
      return kUsageExitCode;
    }
    std::ostringstream complaint;
    const int code = app.exit(error, std::cout, complaint);
    std::cerr << defused(printable(complaint.str(), true));
    return code == 0 ? 0 : kUsageExitCode;
  }
  const int code = commands.at(app.get_subcommands().front())->run();
  throw_if_cancelled();
  if (code != kUsageExitCode) throw_if_memory_ran_out();
  return code;
}

}  // namespace
}  // namespace kg::gate::commands

int main(int argc, char** argv) {
  kg::gate::handle_signals();
  kg::gate::stop_listing_launches();
  kg::gate::commands::handle_lack_of_memory(kg::gate::commands::kUsageExitCode);
  try {
    return kg::gate::commands::run(argc, argv);
  } catch (const kg::gate::Cancelled& cancelled) {
    // All is cleaned up. RunStatus by the signal tells a shell or a CI system that this was no verdict.
    static_cast<void>(std::signal(cancelled.signal, SIG_DFL));
    static_cast<void>(std::raise(cancelled.signal));
  } catch (const std::exception& error) {
    kg::gate::tell(error.what());
  }
  return kg::gate::commands::kUsageExitCode;
}
