// simulate BENCHMARKS UNCHANGED_GATES SLOWED_GATES: prints the figures of false alarms and power in
// docs/statistics.md.
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "gate/simulation/simulator.hpp"

namespace {

using namespace simulation;

void print_row(const Setup& setup, unsigned unchanged_gates, unsigned gates) {
  const Rates unchanged = rates_of(setup, {}, unchanged_gates);
  const Power power = power_at_detectable(setup, gates);
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  fmt::print("| {} | {} | {:.0f} | {} | {:.1f} | {} | {} | {} | {} | {} | {} |\n", setup.card.name,
             setup.against == Against::base ? "base" : "baseline", unchanged.red * unchanged_gates,
             percent(unchanged.green), unchanged.runs, percent(power.detectable), percent(power.red),
             percent(rates_of(setup, {0.05}, gates).red),
             percent(rates_of(setup, {0.5}, gates).red_within_five),
             percent(rates_of(setup, {1, 0.5}, gates).green),
             percent(rates_of(setup, {.slow_call = 10}, gates).green));
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument{"usage: simulate BENCHMARKS UNCHANGED_GATES SLOWED_GATES"};
  fmt::print(
      "| card | against | unchanged: red | green | runs | detectable | that size: red | +5%: red "
      "| +50%: red in five | half the processes: green | one call in ten: green |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Against against : {Against::base, Against::baseline}) {
    for (const Card& card : kCards)
      print_row({card, against, std::stoi(argv[1])}, static_cast<unsigned>(std::stoul(argv[2])),
                static_cast<unsigned>(std::stoul(argv[3])));
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return EXIT_FAILURE;
}
