#include "commands/proposal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "commands/publish.hpp"
#include "model/units.hpp"
#include "support/files.hpp"
#include "support/signals.hpp"

namespace kg::gate::commands {
namespace {

bool user_accepts(const Verdict& verdict, std::size_t files) {
  if (isatty(STDIN_FILENO) != 1) return false;
  Verdict shown = verdict;
  shown.steps = {{.reasons = {Why::answer_below}}};
  print(shown);
  std::cout << fmt::format("Write {}? [y/N] ", count_of(files, "file")) << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  throw_if_cancelled();
  return answer == "y" || answer == "Y" || answer == "yes";
}

}  // namespace

Verdict carry_out(Proposal proposal, bool accepted) {
  Verdict& verdict = proposal.verdict;
  if (verdict.effect() != Effect::pass) return verdict;
  verdict.steps.clear();
  if (proposal.files.empty()) {
    verdict.add_step(Effect::pass, Why::nothing_moved);
  } else if (accepted || user_accepts(verdict, proposal.files.size())) {
    replace_files(proposal.files);
    for (const Replacement& file : proposal.files) {
      verdict.add_finding(Effect::pass, {Why::wrote, shown_path(file.path)});
    }
    verdict.add_step(Effect::pass, Why::review_and_commit);
  } else {
    verdict.add_finding(Effect::undecided, Why::update_not_accepted, Why::run_again_with_yes);
  }
  return verdict;
}

}  // namespace kg::gate::commands
