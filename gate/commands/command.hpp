// What each command declares. main.cpp hands the options to the parser, whose header is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace kg::gate::commands {

struct Option {
  std::string name;  // without dashes for a positional argument
  std::variant<std::string*, std::vector<std::string>*, bool*, std::size_t*, double*, std::optional<int>*>
      value;
  std::string help;  // without it, --help leaves the option out
  std::string type;
  bool required = false;
  bool takes_several = false;  // values after one flag; other lists repeat the flag
  std::string needs;
  std::vector<std::string> excludes;
  std::size_t least = 0;                                     // of a count
  std::function<std::string(const std::string&)> objection;  // to a value, or ""
};

struct Usage {
  std::string name;
  std::string description;
  std::vector<std::vector<Option>> options;  // in the groups that commands share
};

class Command {
 public:
  virtual ~Command() = default;
  // Its options point at its own members.
  virtual Usage usage() = 0;
  // Returns the exit code.
  virtual int run() = 0;
};

// Each is defined in the file of its name, or in hooks.cpp.
std::unique_ptr<Command> ci_command();
std::unique_ptr<Command> init_command();
std::unique_ptr<Command> rename_command();
std::unique_ptr<Command> comment_command();
std::unique_ptr<Command> notes_command();
std::unique_ptr<Command> propose_command();
std::unique_ptr<Command> history_command();
std::unique_ptr<Command> bisect_command();
std::unique_ptr<Command> trace_command();
std::unique_ptr<Command> race_command();
std::unique_ptr<Command> record_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> review_command();
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> paired_command();
std::unique_ptr<Command> attribute_command();
std::unique_ptr<Command> calibrate_command();
std::unique_ptr<Command> update_command();
std::unique_ptr<Command> resources_command();
std::unique_ptr<Command> doctor_command();
std::unique_ptr<Command> audit_command();
std::unique_ptr<Command> test_command();
std::unique_ptr<Command> sanitize_command();
std::unique_ptr<Command> preflight_command();
std::unique_ptr<Command> build_command();
std::unique_ptr<Command> begin_command();
std::unique_ptr<Command> summary_command();
std::unique_ptr<Command> discover_command();
std::unique_ptr<Command> probe_command();

}  // namespace kg::gate::commands
