// Prints a call of kernelgate_add_case, in CMake's language, for each case of a GoogleTest program.
#include <fmt/format.h>

#include <iostream>

#include "commands/command.hpp"
#include "formats/ctest.hpp"
#include "formats/googletest.hpp"
#include "support/process.hpp"

namespace kg::gate::commands {
namespace {

class DiscoverCommand : public Command {
 public:
  Usage usage() override {
    return {"discover",
            "List the cases of a GoogleTest program",
            {{{.name = "--program", .value = &program_, .required = true}}},
            true};
  }

  int run() override {
    // The JSON list keeps names whole, whatever they hold and whatever else the program prints.
    const TemporaryFolder folder;
    const std::string list = folder.path() / "list.json";
    const Exit exit = execute(
        {.arguments = {program_, "--gtest_list_tests", "--gtest_filter=*", "--gtest_output=json:" + list}});
    if (!exit.ok()) throw InputError{program_, exit.describe()};
    const std::vector<std::string> names = parse_test_names(read_file(list), list);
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
