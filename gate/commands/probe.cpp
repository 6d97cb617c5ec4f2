#include <iostream>

#include "commands/command.hpp"
#include "formats/probe.hpp"
#include "measure/cards/cards.hpp"

namespace kg::gate::commands {
namespace {

class ProbeCommand : public Command {
 public:
  Usage usage() override { return {"probe", "Print what the driver says of each card", {}}; }

  int run() override {
    std::cout << format_probe(probe_cards());
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> probe_command() {
  return std::make_unique<ProbeCommand>();
}

}  // namespace kg::gate::commands
