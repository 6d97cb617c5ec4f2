// Prints a call of kernelgate_add_case, in CMake's language, for each case of a GoogleTest program.
#include <fmt/format.h>

#include <iostream>

#include "commands/command.hpp"
#include "formats/ctest.hpp"
#include "formats/googletest.hpp"
#include "measure/tests/test_run.hpp"

namespace kg::gate::commands {
namespace {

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

}  // namespace

std::unique_ptr<Command> discover_command() {
  return std::make_unique<DiscoverCommand>();
}

}  // namespace kg::gate::commands
