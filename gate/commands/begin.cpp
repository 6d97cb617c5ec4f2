#include <unistd.h>

#include "builds/ctest.hpp"
#include "commands/options.hpp"
#include "plan/comparison.hpp"
#include "store/suite.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

class BeginCommand : public Command {
 public:
  Usage usage() override {
    return {"begin", "Remove what the last ctest run left, and prepare the base", {{build_option(build_)}}};
  }

  int run() override {
    if (hooks_are_needed())
      begin_run(read_suite(build_), setting(kBaseVariable), all_is_asked_for(), getppid());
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
