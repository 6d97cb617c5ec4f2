#include "measure/cards/fitness.hpp"

#include <fmt/format.h>

#include "measure/bench.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"

namespace kg::gate {
namespace {

void examine(const Card& card, Verdict& verdict) {
  constexpr std::uint64_t kPowerCap = 0x4;
  const std::string name = fmt::format("{} ({})", card.name(), card.uuid());
  const GpuLock lock{card.uuid(), GpuLock::Use::alone};  // another gate's work is no fault of the runner
  if (const Reasons users = other_users_of(card).as_reasons(); !users.empty()) {
    verdict.add_finding(Effect::undecided, {Why::card_has_other_users, name, users}, Why::free_the_card);
  }
  if (const auto reasons = unfit_throttle_reasons(card.throttle_reasons); !reasons.empty()) {
    verdict.add_finding(Effect::undecided, {Why::card_is_throttled, name, reasons}, Why::check_the_cooling);
  }
  if ((card.throttle_reasons & kPowerCap) != 0) {
    verdict.add_finding(Effect::pass, {Why::at_its_power_cap, name});
  }
  if (card.exclusive) verdict.add_finding(Effect::pass, {Why::one_process_at_a_time, name});
  if (!card.nvml_problem.empty()) {
    verdict.add_finding(Effect::pass, {Why::nvml_does_not_answer, name, card.nvml_problem});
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
  verdict.add_finding(Effect::pass, {Why::quotation, join(facts, "\n")});
  examine(card, verdict);
  verdict.tests.push_back(
      {{.name = "runner",
        .effect = verdict.effect(),
        .reasons = verdict.effect() == Effect::pass ? Reasons{} : Reasons{Why::unfit_to_be_timed}}});
  if (!suite.programs.empty() && count_stored_benchmarks(suite, environment) == 0) {
    verdict.add_finding(Effect::pass, Why::no_baseline_for_this_hardware,
                        Reason{Why::record_one, update_line(suite)});
  }
  verdict.add_step(Effect::pass, Why::runner_is_fit);
  verdict.label(label_for(card, suite), "");
  return verdict;
}

}  // namespace kg::gate
