#include "judge/added_reasons.hpp"

#include <algorithm>
#include <list>

namespace kg::gate {
namespace {

// The new items of a history that give a reason. An item that was only reworded is not new.
template <class Change>
std::vector<const Change*> new_with_a_reason(const std::vector<Change>& before,
                                             const std::vector<Change>& after) {
  std::list<Change> unmatched{before.begin(), before.end()};
  for (Change& change : unmatched) change.reason.clear();
  std::vector<const Change*> added;
  for (const Change& change : after) {
    Change without_reason = change;
    without_reason.reason.clear();
    if (const auto old = std::ranges::find(unmatched, without_reason); old != unmatched.end()) {
      unmatched.erase(old);
    } else if (!change.reason.empty()) {
      added.push_back(&change);
    }
  }
  return added;
}

}  // namespace

AddedReasons::AddedReasons(const std::vector<Acceptance>& before, const std::vector<Acceptance>& after) {
  for (const Acceptance* accepted : new_with_a_reason(before, after)) {
    const std::string_view reason = accepted->reason;
    for (const auto& [name, time] : accepted->times_us) {
      by_name_[name].times.emplace_back(time, reason);
      by_name_[name].time_or_removal = reason;
    }
    for (const std::string& name : accepted->removed) {
      by_name_[name].removal = reason;
      by_name_[name].time_or_removal = reason;
    }
    for (const std::string& name : accepted->counters_loosened) by_name_[name].worse_counts = reason;
  }
}

AddedReasons::AddedReasons(const std::vector<ResourceChange>& before,
                           const std::vector<ResourceChange>& after) {
  for (const ResourceChange* accepted : new_with_a_reason(before, after)) {
    for (const std::string& name : accepted->kernels) by_name_[name].worse_counts = accepted->reason;
    for (const std::string& name : accepted->removed) by_name_[name].removal = accepted->reason;
  }
}

const AddedReasons::Reasons& AddedReasons::of(const std::string& name) const {
  static const Reasons none;
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? none : found->second;
}

std::string AddedReasons::for_time(const std::string& name,
                                   const std::function<bool(double accepted_us)>& is_enough) const {
  std::string_view latest;
  for (const auto& [time, reason] : of(name).times) {
    if (is_enough(time)) latest = reason;
  }
  return std::string{latest};
}

std::string AddedReasons::for_removal(const std::string& name) const {
  return std::string{of(name).removal};
}

std::string AddedReasons::for_time_or_removal(const std::string& name) const {
  return std::string{of(name).time_or_removal};
}

std::string AddedReasons::for_worse_counts(const std::string& name) const {
  return std::string{of(name).worse_counts};
}

}  // namespace kg::gate
