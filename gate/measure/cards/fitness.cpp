#include "measure/cards/fitness.hpp"

#include <fmt/format.h>

#include "explain/causes.hpp"
#include "measure/bench.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"

namespace kg::gate {
namespace {

void examine(const Card& card, Verdict& verdict) {
  constexpr std::uint64_t kPowerCap = 0x4;
  const std::string name = fmt::format("{} ({})", card.name(), card.uuid());
  const GpuLock lock{card.uuid(), GpuLock::Use::alone};  // another gate's work is no fault of the runner
  if (const std::string users = other_users(card); !users.empty()) {
    verdict.add_finding(Effect::undecided, fmt::format("{}: {}.", name, users),
                        "Find the other user with nvidia-smi and stop it, or give the gate a card of its own "
                        "with CUDA_VISIBLE_DEVICES.");
  }
  if (const auto reasons = unfit_throttle_reasons(card.throttle_reasons); !reasons.empty()) {
    verdict.add_finding(
        Effect::undecided, fmt::format("{} is throttled: {}.", name, join(reasons)),
        "Check the card's cooling and power supply: nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER");
  }
  if ((card.throttle_reasons & kPowerCap) != 0) {
    verdict.add_finding(
        Effect::pass,
        name + " is at its power cap. That is allowed: its clocks are compared with the baseline's.");
  }
  if (card.exclusive)
    verdict.add_finding(Effect::pass, name + " takes one process at a time, so tests run one after another.");
  if (!card.nvml_problem.empty()) {
    verdict.add_finding(Effect::pass,
                        fmt::format("{}: NVML does not answer ({}), so driver, clocks and other users are "
                                    "unknown. In a container, add the driver capability \"utility\".",
                                    name, card.nvml_problem));
  }
}

}  // namespace

Verdict examine_runner(const Suite& suite) {
  const Card card = find_cards(suite, Purpose::timing).front();
  const Environment environment = environment_of(card, suite);
  Verdict verdict{.setups = {{.measured = environment}}};
  std::vector<std::string> facts;
  for (const auto& [key, value] : environment) facts.push_back(fmt::format("{}: {}", key, value));
  if (card.sm_clock_mhz) facts.push_back(fmt::format("SM clock now: {} MHz", *card.sm_clock_mhz));
  verdict.add_finding(Effect::pass, join(facts, "\n"));
  examine(card, verdict);
  verdict.tests.push_back({{.name = "runner",
                            .effect = verdict.effect(),
                            .note = verdict.effect() == Effect::pass ? "" : "not fit to be timed"}});
  if (!suite.programs.empty() && count_stored_benchmarks(suite, environment) == 0) {
    verdict.add_finding(Effect::pass, "There is no baseline for this hardware.",
                        "Record one: " + update_line(suite));
  }
  verdict.add_step(Effect::pass, "Nothing to do. The runner is fit.");
  verdict.label(label_for(card, suite), "");
  return verdict;
}

}  // namespace kg::gate
