#include "commands/publish.hpp"
#include "measure/cards/fitness.hpp"
#include "store/suite.hpp"

namespace kg::gate::commands {
namespace {

class DoctorCommand : public Command {
 public:
  Usage usage() override {
    return {"doctor", "Say whether this runner is fit to be timed", {job_.options()}};
  }

  int run() override {
    if (job_.build.empty() && default_build_dir().empty())
      return job_.outputs.deliver([] { return examine_runner({}); });
    return job_.deliver(examine_runner);
  }

 private:
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> doctor_command() {
  return std::make_unique<DoctorCommand>();
}

}  // namespace kg::gate::commands
