#include "judge/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/units.hpp"

namespace kg::gate {
namespace {

std::uint64_t throttle_mask(const Measured& measured) {
  return static_cast<std::uint64_t>(std::clamp(measured.counter("throttle_reasons"), 0.0, 0x1p32));
}

void compare_kernel(const Kernel& before, const Kernel& after, std::vector<Cause>& causes) {
  const auto differ = [&](const char* what, const auto& old_value, const auto& new_value) {
    if (old_value != new_value) {
      causes.push_back({after.name, what, fmt::format("{}", old_value), fmt::format("{}", new_value)});
    }
  };
  differ("registers", before.registers, after.registers);
  differ("spill and stack bytes", before.local_bytes, after.local_bytes);
  differ("shared bytes", before.shared_bytes, after.shared_bytes);
  differ("occupancy", format_percent(before.occupancy), format_percent(after.occupancy));
  differ("grid", before.grid, after.grid);
  differ("block", before.block, after.block);
  differ("launches", before.launches, after.launches);
  std::string code = before.code == after.code ? "unchanged" : "changed";
  if (before.code.empty() || after.code.empty()) code = "unknown";
  causes.push_back({after.name, "machine code", "", code});
}

std::vector<Cause> compare_kernels(const std::vector<Kernel>& before, const std::vector<Kernel>& after) {
  std::vector<Cause> causes;
  if (before.empty() || after.empty()) return causes;  // one side could not be captured
  for (const Kernel& kernel : after) {
    const auto old = std::ranges::find(before, kernel.name, &Kernel::name);
    if (old == before.end()) {
      causes.push_back({kernel.name, "launches", "0", std::to_string(kernel.launches)});
    } else {
      compare_kernel(*old, kernel, causes);
    }
  }
  for (const Kernel& kernel : before) {
    if (std::ranges::find(after, kernel.name, &Kernel::name) == after.end()) {
      causes.push_back({kernel.name, "launches", std::to_string(kernel.launches), "0"});
    }
  }
  return causes;
}

}  // namespace

void explain(Row& row, const Measured& before, const Measured& after) {
  if (row.status != Status::ok) row.causes = compare_kernels(before.kernels, after.kernels);
  const double old_count = before.counter("solver_iterations");
  const double new_count = after.counter("solver_iterations");
  if (old_count > 0 && new_count > 0 && old_count != new_count && row.ratio) {
    row.add_note(fmt::format("the iteration count went from {} to {}; each iteration changed by {}",
                             old_count, new_count, format_change(*row.ratio * old_count / new_count)));
  }
}

void blame_runner(Row& row, const std::string& cause) {
  if (cause.empty()) return;
  row.status = Status::undecided;
  row.effect = Effect::undecided;
  row.disturbed = true;
  row.add_note("slower, but " + cause);
}

std::vector<std::string> unfit_throttle_reasons(std::uint64_t mask) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 4> kReasons{
      {{0x8, "hardware slowdown"},
       {0x20, "software thermal slowdown"},
       {0x40, "hardware thermal slowdown"},
       {0x80, "power brake"}}};
  std::vector<std::string> names;
  for (const auto& [bit, name] : kReasons) {
    if ((mask & bit) != 0) names.emplace_back(name);
  }
  return names;
}

std::string new_brakes(const Measured& before, const Measured& after) {
  const auto reasons = unfit_throttle_reasons(throttle_mask(after) & ~throttle_mask(before));
  return reasons.empty() ? "" : "the card was throttled: " + join(reasons);
}

Slack clock_slack(const Measured& before, const Measured& after) {
  Slack slack;
  std::vector<std::string> changes;
  for (const auto& [name, label] :
       {std::pair{"sm_clock_mhz", "SM"}, std::pair{"memory_clock_mhz", "memory"}}) {
    const double old_clock = before.counter(name);
    const double new_clock = after.counter(name);
    if (old_clock <= 0 || new_clock <= 0 || new_clock == old_clock) continue;
    // A time follows a clock at most in proportion, and perhaps not at all.
    slack.slower = std::max(slack.slower, old_clock / new_clock);
    slack.faster = std::max(slack.faster, new_clock / old_clock);
    changes.push_back(fmt::format("the {} clock was {:.0f} MHz, and {:.0f} MHz for the baseline", label,
                                  new_clock, old_clock));
  }
  slack.cause = join(changes, "; ");
  return slack;
}

std::optional<bool> launches_the_same(const Measured& before, const Measured& after) {
  // Work that is timed on the device can be captured, so there an empty list means copies or fills alone.
  const std::string& mode = after.identity.mode;
  const bool is_captured = !after.source.empty() && (mode == "cold" || mode == "hot");
  if ((before.kernels.empty() || after.kernels.empty()) && !is_captured) return std::nullopt;
  return before.kernels == after.kernels &&
         before.counter("solver_iterations") == after.counter("solver_iterations");
}

}  // namespace kg::gate
