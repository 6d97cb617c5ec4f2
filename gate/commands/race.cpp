// Runs any test under delays.
#include <algorithm>

#include "commands/publish.hpp"
#include "measure/cards/cards.hpp"
#include "measure/tests/sanitize.hpp"
#include "measure/tests/test_run.hpp"
#include "race/hunt.hpp"
#include "store/suite.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

std::string objection_to_seed(const std::string& text) {
  const bool is_a_number =
      !text.empty() && text.size() < 20 && text.find_first_not_of("0123456789") == std::string::npos;
  return is_a_number ? "" : "a seed is a whole number of at most 19 digits";
}

class RaceCommand : public Command {
 public:
  Usage usage() override {
    return {"race",
            "Run any test under delays that provoke races, and name the line of one that fails it",
            {{{"command", &command_, "The test and its arguments, after --", "", true},
              {.name = "--seed",
               .value = &seed_,
               .help = "Picks the delays; by default 1",
               .type = "N",
               .objection = objection_to_seed},
              {"--site", &sites_, "Delay only there, as a failure's replay does. Repeatable.", "FILE:LINE"},
              {"--seconds", &seconds_, "How long it may start new runs; by default 60", "N"},
              {"--base", &base_, "The lines that changed since then come first; by default HEAD", "REVISION"},
              {"--all-kernels", &all_kernels_, "Also delay inside kernels that have no line information"},
              {.name = "--jobs",
               .value = &jobs_,
               .help = "How many runs at once; with 0, half of the cores and at most 8"}},
             outputs_.options()}};
  }

  int run() override {
    return outputs_.deliver([&] { return race(); }, command_);
  }

 private:
  [[nodiscard]] Verdict race() const {
    if (!(seconds_ > 0)) throw InputError{"--seconds", "it must be above 0"};
    if (!base_.empty()) require_commit(".", base_);
    const QuietOutput output{false};
    const std::vector<Card> cards = find_cards({.uses_kit = false}, Purpose::correctness);
    const RaceTools tools = find_race_tools({}, cards.front());
    const LockedCards locked{cards, GpuLock::Use::shared};
    RaceTest test{shortened(shell_line(command_), 200),
                  {.arguments = command_,
                   .environment = variables_for_a_test(locked),
                   .limit = std::chrono::duration<double>{std::max(600.0, 10 * seconds_)}},
                  shell_line(command_)};
    test.command.environment.erase("CUDA_VISIBLE_DEVICES");  // it sees what it would without us
    Sites sites{tools.disassembler, ChangedLines::since(".", base_.empty() ? "HEAD" : base_)};
    // A report gives a site's whole path.
    std::vector<std::string> names;
    names.reserve(sites_.size());
    for (const std::string& site : sites_) names.push_back(site.substr(site.rfind('/') + 1));
    progress("running it under delays");
    return hunt({test}, tools, sites,
                {.name = test.name,
                 .seed = std::stoull(seed_),
                 .sites = names,
                 .patches_all = all_kernels_,
                 .time_limit = std::chrono::duration<double>{seconds_},
                 .at_once = jobs_ == 0 ? processes_at_once(cards.front()) : jobs_,
                 .program = program_for_a_shell(std::filesystem::current_path())});
  }

  std::vector<std::string> command_;
  std::string seed_ = "1";
  std::vector<std::string> sites_;
  double seconds_ = 60;
  std::string base_;
  bool all_kernels_ = false;
  std::size_t jobs_ = 0;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> race_command() {
  return std::make_unique<RaceCommand>();
}

}  // namespace kg::gate::commands
