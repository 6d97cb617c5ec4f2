#include "model/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace kg::gate {
namespace {

bool is_run_setting(std::string_view part) {
  constexpr std::array<std::string_view, 4> kWithValue{
      "iterations:", "repeats:", "min_time:", "min_warmup_time:"};
  return part == "manual_time" || part == "real_time" || part == "process_time" ||
         std::ranges::any_of(kWithValue, [&](std::string_view setting) { return part.starts_with(setting); });
}

}  // namespace

void Measured::end_with(RunStatus worse, const std::string& why) {
  if (worse == RunStatus::error && status == worse && why != message &&
      (other_errors.empty() || other_errors.back() != why))
    other_errors.push_back(why);
  if (worse <= status) return;
  status = worse;
  message = why;
}

double Measured::counter(const char* name) const {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

const Measured* Run::timed(const std::string& name) const {
  const auto found = benchmarks.find(name);
  return found != benchmarks.end() && found->second.status == RunStatus::timed ? &found->second : nullptr;
}

bool is_time(double microseconds) {
  return microseconds >= 1e-9 && microseconds <= 1e15;
}

std::string numbered(const std::string& name, std::size_t count) {
  return count == 1 ? name : fmt::format("{} #{}", name, count);
}

std::string without_run_settings(std::string_view full_name,
                                 const std::function<bool(std::string_view)>& is_argument) {
  // Settings follow the arguments, and only the thread count follows them.
  std::string threads;
  for (std::size_t slash = full_name.rfind('/'); slash != std::string_view::npos;
       slash = full_name.rfind('/')) {
    const std::string_view part = full_name.substr(slash + 1);
    if (threads.empty() && part.starts_with("threads:")) {
      threads = full_name.substr(slash);
    } else if (!is_run_setting(part) || (is_argument && is_argument(part))) {
      break;
    }
    full_name = full_name.substr(0, slash);
  }
  return std::string{full_name} + threads;
}

}  // namespace kg::gate
