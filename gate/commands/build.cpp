// The step of a build that runs a program's BUILD or INSTALL.
#include "builds/other_tools.hpp"
#include "builds/python_environment.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "store/suite.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

class BuildCommand : public Command {
 public:
  Usage usage() override {
    return {"build",
            "Run a program's BUILD or INSTALL",
            {{build_option(build_), {.name = "program", .value = &name_, .required = true}}}};
  }

  int run() override {
    const Suite suite = read_manifest(build_);
    const Program program = Selection{.programs = {name_}}.programs_of(suite).front();
    const gate::Command how{.limit = std::chrono::hours{24},
                            .on_line = [](const std::string& line) { print(line + '\n'); }};
    const Exit exit = program.build.empty() ? install_environment(suite, program, how)
                                            : run_build_command(suite, program, how);
    if (exit.ok()) return 0;
    print(exit.output.substr(exit.output.rfind('\n') + 1));
    tell((program.build.empty() ? "pip" : program.build.front()) + ' ' + exit.status);
    return 1;
  }

 private:
  std::string build_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Command> build_command() {
  return std::make_unique<BuildCommand>();
}

}  // namespace kg::gate::commands
