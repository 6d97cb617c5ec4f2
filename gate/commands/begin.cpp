#include "commands/options.hpp"
#include "measure/ctest.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"

namespace kg::gate::commands {
namespace {

class BeginCommand : public Command {
 public:
  Usage usage() override {
    return {"begin", "Remove what the last ctest run left", {{build_option(build_)}}, true};
  }

  int run() override {
    if (!is_nested_run() && !ctest_only_lists()) RunFiles{read_suite(build_)}.begin();
    return 0;
  }

 private:
  std::string build_;
};

}  // namespace

std::unique_ptr<Command> begin_command() {
  return std::make_unique<BeginCommand>();
}

}  // namespace kg::gate::commands
