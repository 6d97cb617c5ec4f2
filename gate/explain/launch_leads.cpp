// What the shape of a launch can tell: how many warps are at work at once.
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "explain/suspect.hpp"
#include "model/gpus.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// "16x8x1" gives 128.
double size_of(const std::string& dimensions) {
  double size = dimensions.empty() ? 0 : 1;
  for (const std::string& each : lines_of(dimensions, 'x')) size *= std::strtod(each.c_str(), nullptr);
  return size;
}

struct Residency {
  Residency(const Kernel& kernel, const Suspect& suspect)
      : blocks(size_of(kernel.grid)),
        threads(static_cast<int>(std::min(size_of(kernel.block), 1024.0))),
        limits(blocks_that_fit(kernel.registers, kernel.shared_bytes, threads, suspect.capability)),
        warps_per_block(std::ceil(threads / 32.0)),
        waves(blocks / (limits.least() * static_cast<double>(suspect.sm_count))),
        mean_warps(blocks * warps_per_block / std::ceil(waves) / suspect.sm_count) {}

  [[nodiscard]] bool is_known() const { return std::isfinite(waves) && mean_warps > 0; }
  [[nodiscard]] int warps() const { return limits.least() * static_cast<int>(warps_per_block); }

  double blocks;
  int threads;
  BlockLimits limits;
  double warps_per_block;
  double waves;
  double mean_warps;  // of an SM, over all the waves
};

const char* limit_of(const BlockLimits& limits) {
  if (limits.least() == limits.by_threads) return "threads";
  return limits.least() == limits.by_registers ? "registers" : "shared memory";
}

Reason lost_occupancy(const Suspect& suspect, const Residency& before, const Residency& after) {
  const Kernel& old = suspect.before.launch;
  const Kernel& now = suspect.after.launch;
  const int fit = after.limits.least();
  Reason through{Why::through_its_block_size, before.threads, after.threads};
  if (fit == after.limits.by_shared_memory && now.shared_bytes > old.shared_bytes)
    through = {Why::through_shared_memory, old.shared_bytes, now.shared_bytes};
  if (fit == after.limits.by_registers && now.registers > old.registers)
    through = {Why::through_registers, old.registers, now.registers};
  const bool in_blocks = before.threads == after.threads;
  return {Why::fewer_fit_an_sm,
          count_of(static_cast<std::size_t>(in_blocks ? fit : after.warps()), in_blocks ? "block" : "warp"),
          in_blocks ? before.limits.least() : before.warps(), Reasons{through}};
}

// Fewer warps hide less latency, so the time can grow as their number falls.
Lead fewer_warps(const Suspect& suspect, const Residency& before, const Residency& after) {
  Lead lead{{Why::grid_has_a_tail, after.blocks, after.waves, before.waves},
            before.mean_warps / after.mean_warps - 1,
            0.85,
            suspect.after.code.first_line()};
  if (after.waves <= 1)
    lead.cause = {Why::grid_is_small, after.blocks, after.threads, before.blocks, before.threads};
  if (after.warps() < before.warps() && (after.waves > 1 || after.blocks >= before.blocks))
    lead.cause = lost_occupancy(suspect, before, after);
  if (suspect.before.profile && suspect.after.profile) {
    const double counted = suspect.before.profile->active_warps / suspect.after.profile->active_warps - 1;
    lead.capacity = std::min(lead.capacity, counted);
  }
  return lead;
}

}  // namespace

std::vector<Lead> leads_in_the_launch(const Suspect& suspect) {
  const Kernel& old = suspect.before.launch;
  const Kernel& now = suspect.after.launch;
  const Residency before{old, suspect};
  const Residency after{now, suspect};
  std::vector<Lead> leads;
  if (before.is_known() && after.is_known()) leads.push_back(fewer_warps(suspect, before, after));
  if (!now.code.empty() && now.code == old.code && before.blocks > 0 && before.threads == after.threads) {
    const double more = after.blocks / before.blocks - 1;
    const double counted =
        suspect.is_counted() ? capacity_of(suspect.growth(&Weighed::cycles), suspect) : more;
    leads.push_back({{Why::grid_is_larger, after.blocks, before.blocks},
                     std::min(more, counted),
                     suspect.is_counted() ? 1 : 0.8,
                     suspect.after.code.first_line()});
  }
  // Starting a block takes time, whatever its size. Whole warps in a row leave the accesses as they were.
  const auto is_a_row_of_warps = [](const Kernel& kernel, int threads) {
    return kernel.block.ends_with("x1x1") && threads % 32 == 0;
  };
  if (!now.code.empty() && now.code == old.code && before.blocks > 0 && after.threads < before.threads &&
      is_a_row_of_warps(old, before.threads) && is_a_row_of_warps(now, after.threads)) {
    leads.push_back({{Why::blocks_are_smaller, after.blocks, after.threads, before.blocks, before.threads},
                     after.blocks / before.blocks - 1,
                     0.4,
                     suspect.after.code.first_line()});
  }
  return leads;
}

std::vector<Figure> figures_of_the_launch(const Suspect& suspect) {
  std::vector<Figure> figures;
  const auto add = [&](const char* what, const auto& before, const auto& after) {
    figures.push_back({"launch", what, fmt::format("{}", before), fmt::format("{}", after)});
  };
  const Kernel& old = suspect.before.launch;
  const Kernel& now = suspect.after.launch;
  add("grid", old.grid, now.grid);
  add("block", old.block, now.block);
  add("registers", old.registers, now.registers);
  add("shared bytes", old.shared_bytes, now.shared_bytes);
  add("spill and stack bytes", old.local_bytes, now.local_bytes);
  const Residency before{old, suspect};
  const Residency after{now, suspect};
  if (!before.is_known() || !after.is_known()) return figures;
  add("blocks per SM", before.limits.least(), after.limits.least());
  add("limited by", limit_of(before.limits), limit_of(after.limits));
  add("waves", fmt::format("{:.3f}", before.waves), fmt::format("{:.3f}", after.waves));
  return figures;
}

}  // namespace kg::gate
