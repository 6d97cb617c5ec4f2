// What the machine code can tell. Without counters, how often an instruction runs is a guess, so a kind of
// instruction is then blamed only if it is new.
#include <fmt/format.h>

#include <limits>

#include "explain/suspect.hpp"

namespace kg::gate {
namespace {

using Kind = InstructionKind;

constexpr double kAnyLoss = std::numeric_limits<double>::max();

double executed(const KernelSide& side, Kind kind) {
  return side.code.total(only(kind, executions));
}

bool has_grown(const Suspect& suspect, Kind kind) {
  const double before = executed(suspect.before, kind);
  return executed(suspect.after, kind) > 1.25 * before && (suspect.is_counted() || before == 0);
}

void add_lost_tensor_cores(const Suspect& suspect, std::vector<Lead>& leads) {
  const double after = executed(suspect.after, Kind::tensor_core);
  const bool are_lost =
      executed(suspect.before, Kind::tensor_core) > 2 * after && (suspect.is_counted() || after == 0);
  const Weight arithmetic = [](const Weighed& each) {
    const bool is_arithmetic = each.kind == Kind::floating_point || each.kind == Kind::fp64;
    return is_arithmetic ? each.counts.executed : 0;
  };
  // One larger instruction may have replaced several, which is no loss.
  if (are_lost && (after == 0 || suspect.growth(arithmetic) > executed(suspect.before, Kind::tensor_core)))
    leads.push_back({Why::lost_tensor_cores, kAnyLoss, 1, suspect.line_that_grew(arithmetic)});
}

void add_costly_kinds(const Suspect& suspect, std::vector<Lead>& leads) {
  for (const auto& [kind, is_new, is_more] :
       {std::tuple{Kind::local_access, Why::spills_to_local_memory, Why::spills_more_often},
        {Kind::fp64, Why::computes_in_fp64, Why::executes_more_of_a_kind},
        {Kind::division, Why::divides, Why::executes_more_of_a_kind}}) {
    if (!has_grown(suspect, kind)) continue;
    const Weight cycles = only(kind, &Weighed::cycles);
    const double before = executed(suspect.before, kind);
    Reason cause{is_more, executed(suspect.after, kind) / before, std::string{name_of(kind)}};
    if (before == 0) cause = {is_new, suspect.after.launch.registers};
    leads.push_back({cause, capacity_of(suspect.growth(cycles), suspect), 1, suspect.line_that_grew(cycles)});
  }
}

// These have no cost of their own, and can wait for any time.
void add_waits(const Suspect& suspect, std::vector<Lead>& leads) {
  for (const auto& [kind, stall, why] :
       {std::tuple{Kind::sleep, "sleeping", Why::sleeps}, {Kind::fence, "membar", Why::waits_at_a_fence}}) {
    // A loop that waits for other blocks sleeps more often whatever has slowed them.
    const bool is_new =
        suspect.after.code.total(only(kind, copies)) > suspect.before.code.total(only(kind, copies));
    if (!is_new || !has_grown(suspect, kind)) continue;
    const double share = stall_share(suspect.after, stall) - stall_share(suspect.before, stall);
    leads.push_back({why, suspect.is_counted() ? share / (1 - share) : suspect.loss, 0.95,
                     suspect.line_that_grew(only(kind, executions))});
  }
  // Atomics on one address take their turns across the whole card.
  constexpr double kCyclesOfAContendedAtomic = 32;
  const Weight atomics = only(Kind::atomic, [](const Weighed& each) { return each.counts.threads; });
  const double before = suspect.before.code.total(atomics);
  const double after = suspect.after.code.total(atomics);
  if (after > 1.25 * before && (suspect.is_counted() || before == 0)) {
    leads.push_back({before == 0
                         ? Reason{Why::uses_atomics}
                         : Reason{Why::executes_more_of_a_kind, after / before, std::string{"atomics"}},
                     capacity_of(kCyclesOfAContendedAtomic * (after - before), suspect), 0.9,
                     suspect.line_that_grew(atomics)});
  }
}

double width_of(const KernelSide& side, Kind kind) {
  const double bytes =
      side.code.total(only(kind, [](const Weighed& each) { return each.bytes * executions(each); }));
  return bytes / std::max(executed(side, kind), 1.0);
}

void add_narrower_access(const Suspect& suspect, std::vector<Lead>& leads) {
  for (const auto& [kind, noun] : {std::pair{Kind::global_load, "loads"}, {Kind::global_store, "stores"}}) {
    const double before = width_of(suspect.before, kind);
    const double after = width_of(suspect.after, kind);
    const Weight data = only(kind, [](const Weighed& each) { return each.counts.ideal_sectors; });
    const bool is_more_data =
        suspect.is_counted() && suspect.growth(data) > 0.25 * suspect.before.code.total(data);
    if (after == 0 || before < 1.8 * after || is_more_data) continue;
    leads.push_back({{Why::narrower_access, std::string{noun}, after, before},
                     before / after - 1,
                     suspect.is_counted() ? 1 : 0.8,
                     suspect.line_that_grew(only(kind, executions))});
  }
}

// The code holds fewer copies of the same work, and loops over them.
void add_lost_unrolling(const Suspect& suspect, std::vector<Lead>& leads) {
  const auto of_the_work = [](const Weight& weight) -> Weight {
    return [weight](const Weighed& each) {
      const bool is_work = each.kind == Kind::global_load || each.kind == Kind::shared_access ||
                           each.kind == Kind::floating_point || each.kind == Kind::fp64 ||
                           each.kind == Kind::tensor_core;
      return is_work ? weight(each) : 0;
    };
  };
  const double before = suspect.before.code.total(of_the_work(copies));
  const double after = suspect.after.code.total(of_the_work(copies));
  const Weight in_loops =
      of_the_work([](const Weighed& each) { return each.is_in_a_loop ? executions(each) : 0; });
  if (before < 1.8 * after || suspect.after.code.total(in_loops) == 0) return;
  const Weight trips = [](const Weighed& each) { return each.ends_a_loop ? executions(each) : 0; };
  const Weight work = of_the_work(executions);
  if (suspect.is_counted() && (suspect.growth(trips) < 0.5 * suspect.before.code.total(trips) ||
                               suspect.growth(work) > 0.25 * suspect.before.code.total(work)))
    return;
  leads.push_back({{Why::lost_unrolling, after, before},
                   before / after - 1,
                   0.75,
                   suspect.after.code.line_that_grew({}, in_loops)});
}

}  // namespace

std::vector<Lead> leads_in_the_code(const Suspect& suspect) {
  std::vector<Lead> leads;
  for (const auto add :
       {add_lost_tensor_cores, add_costly_kinds, add_waits, add_narrower_access, add_lost_unrolling})
    add(suspect, leads);
  return leads;
}

std::vector<Figure> figures_of_the_code(const Suspect& suspect) {
  std::vector<Figure> figures;
  const char* group = suspect.is_counted() ? "instructions executed" : "instructions in the code";
  for (int index = 0; index <= static_cast<int>(Kind::other); ++index) {
    const auto kind = static_cast<Kind>(index);
    const Weight weight = only(kind, suspect.is_counted() ? executions : copies);
    const double before = suspect.before.code.total(weight);
    const double after = suspect.after.code.total(weight);
    if (std::abs(after - before) > 0.01 * before)
      figures.push_back({group, name_of(kind), fmt::format("{:.0f}", before), fmt::format("{:.0f}", after)});
  }
  return figures;
}

}  // namespace kg::gate
