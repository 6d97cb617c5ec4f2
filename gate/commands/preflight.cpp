// The build's GPU is there, its driver can run the build, and the build is of today's sources.
#include <fmt/format.h>

#include "builds/targets.hpp"
#include "commands/publish.hpp"
#include "measure/cards/card_slots.hpp"
#include "measure/cards/cards.hpp"
#include "store/verdicts.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

Verdict preflight(const Suite& suite) {
  const std::vector<Card> cards = find_cards(suite, Purpose::correctness);
  note_cards(suite, cards);
  const Card& card = cards.front();
  if (setting(kDriver).empty()) require_current_build(suite);  // kernelgate ci has just built it
  Verdict verdict;
  if (suite.gpu != "native" && !names_card(suite.gpu, card.identity)) {
    verdict.add_finding(Effect::pass, {Why::runs_on_a_newer_card, suite.gpu, card.name()});
  }
  verdict.tests.push_back({{.name = "preflight"}});
  verdict.label(label_for(card, suite), "");
  return verdict;
}

class PreflightCommand : public Command {
 public:
  Usage usage() override { return {"preflight", "Find the build's GPU", {job_.options()}}; }

  int run() override { return job_.deliver(preflight); }

 private:
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> preflight_command() {
  return std::make_unique<PreflightCommand>();
}

}  // namespace kg::gate::commands
