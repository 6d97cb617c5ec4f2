// What only the hardware's counters can tell.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "explain/suspect.hpp"
#include "model/counts.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

using Kind = InstructionKind;
using Counter = double InstructionCounts::*;

Weight counted(Counter counter) {
  return [counter](const Weighed& each) { return each.counts.*counter; };
}

// One counter over another.
double ratio_of(const KernelSide& side, const Weight& one, const Weight& other) {
  const double below = side.code.total(other);
  return below == 0 ? 1 : side.code.total(one) / below;
}

struct Waste {
  Weight used;
  Weight ideal;

  [[nodiscard]] double factor(const KernelSide& side) const { return ratio_of(side, used, ideal); }
  [[nodiscard]] Weight excess() const {
    return [*this](const Weighed& each) { return used(each) - ideal(each); };
  }
  [[nodiscard]] bool has_grown(const Suspect& suspect) const {
    return factor(suspect.after) > 1.1 * factor(suspect.before);
  }
};

Waste sectors_of(Kind kind) {
  return {only(kind, counted(&InstructionCounts::sectors)),
          only(kind, counted(&InstructionCounts::ideal_sectors))};
}

Waste wavefronts() {
  return {counted(&InstructionCounts::wavefronts), counted(&InstructionCounts::ideal_wavefronts)};
}

double threads_per_instruction(const KernelSide& side) {
  return ratio_of(side, counted(&InstructionCounts::threads), executions);
}

// Narrower accesses waste sectors too, and are then the cause.
void add_uncoalesced_access(const Suspect& suspect, std::vector<Lead>& leads) {
  const Waste loads = sectors_of(Kind::global_load);
  const Waste stores = sectors_of(Kind::global_store);
  const double more = (loads.has_grown(suspect) ? suspect.growth(loads.excess()) : 0) +
                      (stores.has_grown(suspect) ? suspect.growth(stores.excess()) : 0);
  if (more <= 0) return;
  const bool are_loads = loads.has_grown(suspect) && suspect.growth(loads.excess()) >= more / 2;
  const Waste& waste = are_loads ? loads : stores;
  const double before = waste.factor(suspect.before);
  leads.push_back({{before < 1.05 ? Why::no_longer_coalesced : Why::less_coalesced,
                    std::string{are_loads ? "loads" : "stores"}, waste.factor(suspect.after), before},
                   capacity_of(more, suspect),
                   0.98,
                   suspect.line_that_grew(waste.excess())});
}

void add_bank_conflicts(const Suspect& suspect, std::vector<Lead>& leads) {
  const Waste waste = wavefronts();
  if (!waste.has_grown(suspect)) return;
  leads.push_back({{Why::bank_conflicts, waste.factor(suspect.after), waste.factor(suspect.before)},
                   capacity_of(suspect.growth(waste.excess()), suspect),
                   0.98,
                   suspect.line_that_grew(waste.excess())});
}

// The threads do the same work in more instructions.
void add_divergence(const Suspect& suspect, std::vector<Lead>& leads) {
  const double before = threads_per_instruction(suspect.before);
  const double after = threads_per_instruction(suspect.after);
  const double more = suspect.after.code.total(executions) * (1 - after / before);
  if (after > 0.9 * before || more < 0.6 * suspect.growth(executions)) return;
  const Weight idle = [](const Weighed& each) { return executions(each) - each.counts.threads / 32; };
  leads.push_back({{Why::diverges, after, before},
                   std::min(more, suspect.growth(executions)) / suspect.before.code.total(executions),
                   0.95,
                   suspect.line_that_grew(idle)});
}

void add_traffic(const Suspect& suspect, const Profile& before, const Profile& after,
                 std::vector<Lead>& leads) {
  // Far from the peak, more bytes cost nothing. The caches make a few per cent come and go.
  if (after.dram_bytes < 0.3 * after.peak_dram_bytes || after.dram_bytes < 1.05 * before.dram_bytes) return;
  const Weight sectors = counted(&InstructionCounts::sectors);
  const bool asks_for_more = suspect.growth(sectors) > 0.05 * suspect.before.code.total(sectors);
  leads.push_back(
      {{asks_for_more ? Why::more_traffic : Why::more_cache_misses, Amount{"bytes", after.dram_bytes},
        Amount{"bytes", before.dram_bytes}},
       after.dram_bytes / std::max(before.dram_bytes, 1.0) - 1,
       0.8,
       asks_for_more ? suspect.line_that_grew(sectors) : suspect.after.code.line_that_grew({}, sectors)});
}

void add_more_instructions(const Suspect& suspect, std::vector<Lead>& leads) {
  Kind most = Kind::other;
  const auto cost_of = [&](Kind kind) { return suspect.growth(only(kind, &Weighed::cycles)); };
  for (int index = 0; index < static_cast<int>(Kind::other); ++index) {
    if (cost_of(static_cast<Kind>(index)) > cost_of(most)) most = static_cast<Kind>(index);
  }
  const double more = suspect.growth(executions) / suspect.before.code.total(executions);
  if (more < 0.005) return;
  leads.push_back({{Why::more_instructions, Percent{more}, std::string{name_of(most)}},
                   std::max(more, capacity_of(suspect.growth(&Weighed::cycles), suspect)),
                   0.6,
                   suspect.line_that_grew(only(most, &Weighed::cycles))});
}

// Nsight Compute's names for why a warp cannot go on, and ours.
constexpr std::array<std::pair<const char*, const char*>, 12> kStalls{
    {{"long_scoreboard", "global memory"},
     {"short_scoreboard", "shared memory or special functions"},
     {"barrier", "a barrier"},
     {"membar", "a memory fence"},
     {"sleeping", "a sleep"},
     {"lg_throttle", "room in the queue to global memory"},
     {"mio_throttle", "room in the queue to shared memory"},
     {"drain", "stores or atomics to end"},
     {"math_pipe_throttle", "a busy arithmetic unit"},
     {"wait", "the instruction before"},
     {"no_instructions", "the instruction cache"},
     {"imc_miss", "constant memory"}}};

// The last resort, because whatever slows a kernel makes its warps wait.
void add_stalls(const Suspect& suspect, std::vector<Lead>& leads) {
  constexpr double kFewestSamples = 100;
  for (const auto& [stall, words] : kStalls) {
    const Weight samples = [name = std::string{stall}](const Weighed& each) {
      return each.counts.stalls.contains(name) ? each.counts.stalls.at(name) : 0;
    };
    const double before = stall_share(suspect.before, stall);
    const double after = stall_share(suspect.after, stall);
    if (suspect.after.code.total(samples) < kFewestSamples || after - before < 0.05) continue;
    leads.push_back({{Why::stalls_more, std::string{words}, Percent{after}, Percent{before}},
                     (1 - before) / (1 - after) - 1,
                     0.4,
                     suspect.line_that_grew(samples)});
  }
}

}  // namespace

std::vector<Lead> leads_in_the_counters(const Suspect& suspect) {
  std::vector<Lead> leads;
  if (!suspect.before.profile || !suspect.after.profile) return leads;
  for (const auto add :
       {add_uncoalesced_access, add_bank_conflicts, add_divergence, add_more_instructions, add_stalls})
    add(suspect, leads);
  add_traffic(suspect, *suspect.before.profile, *suspect.after.profile, leads);
  return leads;
}

std::vector<Figure> figures_of_the_counters(const Suspect& suspect) {
  std::vector<Figure> figures;
  if (!suspect.before.profile || !suspect.after.profile) return figures;
  const auto add = [&](const std::string& what, double before, double after, const auto& format) {
    if (std::abs(after - before) > 0.03 * std::max(before, after))
      figures.push_back({"counters", what, format(before), format(after)});
  };
  const auto decimal = [](double value) { return fmt::format("{:.1f}", value); };
  for (const auto& [what, waste] :
       {std::pair{"sectors loaded, over the ideal", sectors_of(Kind::global_load)},
        {"sectors stored, over the ideal", sectors_of(Kind::global_store)},
        {"passes through shared memory, over the ideal", wavefronts()}})
    add(what, waste.factor(suspect.before), waste.factor(suspect.after), decimal);
  add("threads in an instruction", threads_per_instruction(suspect.before),
      threads_per_instruction(suspect.after), decimal);
  add("active warps per SM", suspect.before.profile->active_warps, suspect.after.profile->active_warps,
      decimal);
  add("traffic to memory", suspect.before.profile->dram_bytes, suspect.after.profile->dram_bytes,
      [](double bytes) { return format_count("bytes", bytes); });
  for (const auto& [stall, words] : kStalls) {
    const double before = stall_share(suspect.before, stall);
    const double after = stall_share(suspect.after, stall);
    if (std::abs(after - before) >= 0.03)
      add(std::string{"waiting for "} + words, before, after, format_percent);
  }
  return figures;
}

}  // namespace kg::gate
