#include "model/timing.hpp"

#include "model/units.hpp"

namespace kg::gate {

bool timed_alike(const Identity& one, const Identity& other) {
  const auto agree = [](const std::string& first, const std::string& second) {
    return first.empty() || second.empty() || first == second;
  };
  return agree(one.mode, other.mode) && agree(one.timer, other.timer);
}

std::string describe_timing(const Identity& identity) {
  return identity.mode + (identity.timer.empty() ? "" : " by " + identity.timer);
}

Entry in_terms_of(Entry entry, const Identity& now) {
  Identity& recorded = entry.measured.identity;
  if (!recorded.divided_by_threads || !now.divided_by_threads ||
      recorded.divided_by_threads == now.divided_by_threads)
    return entry;
  const double factor = *now.divided_by_threads ? 1 / recorded.threads : recorded.threads;
  const auto convert = [&](double& time) { time = round_for_storage(time * factor); };
  for (double& time : entry.measured.runs_us) convert(time);
  convert(entry.measured.error_us);
  convert(entry.best_us);
  recorded.divided_by_threads = now.divided_by_threads;
  return entry;
}

}  // namespace kg::gate
