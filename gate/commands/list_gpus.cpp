#include <iostream>

#include "commands/options.hpp"
#include "store/suite.hpp"

namespace kg::gate::commands {
namespace {

class ListGpusCommand : public Command {
 public:
  Usage usage() override {
    return {"list-gpus", "Print CTest's resource specification", {{build_option(build_)}}, true};
  }

  int run() override {
    std::cout << resource_specification(read_suite(build_));
    return 0;
  }

 private:
  std::string build_;
};

}  // namespace

std::unique_ptr<Command> list_gpus_command() {
  return std::make_unique<ListGpusCommand>();
}

}  // namespace kg::gate::commands
