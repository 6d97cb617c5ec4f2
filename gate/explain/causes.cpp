#include "explain/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "model/counts.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// The causes that belong together, and the time that they lost.
struct Group {
  double lost_us = 0;
  std::vector<Cause> causes;
};

double spent_on(const Measured& measured, const std::string& part) {
  return measured.spent_us.contains(part) ? measured.spent_us.at(part) : 0;
}

double lost_on(const Measured& before, const Measured& after, const std::string& part) {
  return spent_on(after, part) - spent_on(before, part);
}

// Whether a part's time changed by enough to tell, beside its own time and beside that of all the work.
bool time_changed(const Measured& before, const Measured& after, const std::string& part) {
  double all_us = 0;
  for (const auto& [other, time] : before.spent_us) all_us += other == kIdleGaps ? 0 : time;
  const double old_us = spent_on(before, part);
  return old_us > 0 && spent_on(after, part) > 0 &&
         std::abs(lost_on(before, after, part)) >= std::max(0.01 * old_us, 0.003 * all_us);
}

void add_kernel(const Measured& before, const Measured& after, const Kernel& old, const Kernel& now,
                std::vector<Group>& groups) {
  std::vector<Cause> causes;
  const auto differ = [&](const char* what, const auto& old_value, const auto& new_value) {
    if (old_value != new_value) {
      causes.push_back({now.name, what, fmt::format("{}", old_value), fmt::format("{}", new_value)});
    }
  };
  if (time_changed(before, after, now.name))
    causes.push_back(
        {now.name, "time", "", format_change(spent_on(after, now.name) / spent_on(before, now.name))});
  differ("registers", old.registers, now.registers);
  differ("spill and stack bytes", old.local_bytes, now.local_bytes);
  differ("shared bytes", old.shared_bytes, now.shared_bytes);
  differ("occupancy", format_percent(old.occupancy), format_percent(now.occupancy));
  differ("grid", old.grid, now.grid);
  differ("block", old.block, now.block);
  differ("launches", old.launches, now.launches);
  const bool is_known = !old.code.empty() && !now.code.empty();
  const bool has_changed = is_known && old.code != now.code;
  // A trace can hold hundreds of kernels, and has their times to clear them by.
  if (causes.empty() && !has_changed && !after.spent_us.empty()) return;
  const char* state = has_changed ? "changed" : "unchanged";
  causes.push_back({now.name, "machine code", "", is_known ? state : "unknown", has_changed});
  groups.push_back({lost_on(before, after, now.name), causes});
}

void add_kernels(const Measured& before, const Measured& after, std::vector<Group>& groups) {
  const auto is_known = [](const Measured& side) { return !side.kernels.empty() || !side.spent_us.empty(); };
  if (!is_known(before) || !is_known(after)) return;
  const auto add_launches = [&](const std::string& name, int old_count, int new_count) {
    groups.push_back({lost_on(before, after, name),
                      {{name, "launches", std::to_string(old_count), std::to_string(new_count)}}});
  };
  for (const Kernel& kernel : after.kernels) {
    const auto old = std::ranges::find(before.kernels, kernel.name, &Kernel::name);
    if (old == before.kernels.end()) {
      add_launches(kernel.name, 0, kernel.launches);
    } else {
      add_kernel(before, after, *old, kernel, groups);
    }
  }
  for (const Kernel& kernel : before.kernels) {
    if (std::ranges::find(after.kernels, kernel.name, &Kernel::name) == after.kernels.end())
      add_launches(kernel.name, kernel.launches, 0);
  }
}

// "2 more waits", "64 MB less copied to the host".
std::string describe_change(const CountWords& count, double change) {
  const char* less = count.one == nullptr ? "less" : "fewer";
  return fmt::format("{} {} {}", format_count(count.counter, std::abs(change)), change > 0 ? "more" : less,
                     count.one != nullptr && std::abs(change) == 1 ? count.one : count.many);
}

void add_counts(const Measured& before, const Measured& after, std::vector<Group>& groups) {
  std::set<std::string_view> explained;
  for (const CountWords& count : kCounts) {
    if (!before.counters.contains(count.counter) || !after.counters.contains(count.counter)) continue;
    const double change = after.counter(count.counter) - before.counter(count.counter);
    if (change == 0) continue;
    groups.push_back({lost_on(before, after, count.costs), {{.what = describe_change(count, change)}}});
    explained.insert(count.costs);
  }
  // Work that is done once in a while weighs less in the mean of more passes.
  if (after.identity.is_traced() && before.counter("passes") != after.counter("passes")) {
    groups.push_back({0,
                      {{.what = "passes",
                        .before = format_count("", before.counter("passes")),
                        .after = format_count("", after.counter("passes"))}}});
  }
  // The same bytes take longer from pageable memory, for example.
  for (const char* part : {kToHost, kToDevice, kOnDevice, kFills}) {
    if (explained.contains(part) || !time_changed(before, after, part)) continue;
    groups.push_back(
        {lost_on(before, after, part),
         {{.what = part, .after = format_change(spent_on(after, part) / spent_on(before, part))}}});
  }
}

}  // namespace

std::vector<Cause> compare_work(const Measured& before, const Measured& after, bool with_times) {
  if (!with_times && !after.spent_us.empty()) {
    Measured untimed = after;
    untimed.spent_us = before.spent_us;
    return compare_work(before, untimed, true);
  }
  constexpr std::size_t kMostGroups = 16;
  std::vector<Group> groups;
  add_counts(before, after, groups);
  add_kernels(before, after, groups);
  // Beside a kernel that differs, those that do not are left out.
  const auto differs = [](const Group& group) { return group.causes.front().is_a_change; };
  if (std::ranges::any_of(groups, differs)) std::erase_if(groups, std::not_fn(differs));
  std::ranges::stable_sort(groups, std::greater{}, &Group::lost_us);
  std::vector<Cause> causes;
  for (const Group& group : groups | std::views::take(kMostGroups))
    causes.insert(causes.end(), group.causes.begin(), group.causes.end());
  if (groups.size() > kMostGroups)
    causes.push_back({.what = "and " + count_of(groups.size() - kMostGroups, "lesser difference")});
  return causes;
}

std::vector<std::string> more_counts(const Measured& before, const Measured& after, const std::string& part) {
  std::vector<std::string> more;
  for (const CountWords& count : kCounts) {
    const double change = after.counter(count.counter) - before.counter(count.counter);
    if (count.costs == part && before.counters.contains(count.counter) && change > 0)
      more.push_back(describe_change(count, change));
  }
  return more;
}

}  // namespace kg::gate
