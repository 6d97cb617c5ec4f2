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

std::string clock_excuse(const Measured& before, const Measured& after, const Decision& decision) {
  // Clocks are read once for each benchmark, so under these brakes they may have been lower at other moments.
  if (const auto reasons = unfit_throttle_reasons(throttle_mask(after) & ~throttle_mask(before));
      !reasons.empty()) {
    return "the card was throttled: " + join(reasons);
  }
  for (const auto& [name, label] :
       {std::pair{"sm_clock_mhz", "SM"}, std::pair{"memory_clock_mhz", "memory"}}) {
    const double old_clock = before.counter(name);
    const double new_clock = after.counter(name);
    if (new_clock <= 0 || new_clock >= old_clock) continue;
    // At worst, time grows as the clock falls.
    if (decision.new_us * new_clock / old_clock - decision.baseline_us <= decision.detectable_us()) {
      return fmt::format("the {} clock was {:.0f} MHz, and {:.0f} MHz for the baseline", label, new_clock,
                         old_clock);
    }
  }
  return "";
}

}  // namespace kg::gate
