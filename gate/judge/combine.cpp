#include "judge/combine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/counts.hpp"
#include "model/error.hpp"
#include "model/statistics.hpp"
#include "model/timing.hpp"

namespace kg::gate {
namespace {

std::vector<std::string> all_differences(const Environment& first, const Environment& second) {
  std::vector<std::string> found;
  for (const auto differences : {hardware_differences, software_differences, flag_differences}) {
    std::ranges::move(differences(first, second), std::back_inserter(found));
  }
  const auto is_known = [](const std::string& commit) { return !commit.empty() && commit != "unknown"; };
  const std::string before = value_of(first, "commit");
  const std::string after = value_of(second, "commit");
  if (is_known(before) && is_known(after) && before != after) {
    found.push_back(fmt::format("commit {} -> {}", before, after));
  }
  return found;
}

// A count that varies between processes is a reference at its highest, and is marked as one that varies
// between passes is. The values are sorted.
void keep_highest_counts(Counters& combined, const std::map<std::string, std::vector<double>>& values) {
  for (const CountWords& count : kCounts) {
    const auto means = values.find(count.counter);
    if (means == values.end()) continue;
    const double highest = combined[count.counter] = means->second.back();
    if (const auto most = values.find(most_of(count.counter)); most != values.end()) {
      combined[most->first] = std::max(highest, most->second.back());
    } else if (means->second.front() != highest) {
      combined[most_of(count.counter)] = highest;
    }
  }
}

double geometric_mean(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return std::exp(mean(values));
}

Measured combine_parts(const std::vector<const Measured*>& parts) {
  Measured all = *parts.front();
  all.runs_us.clear();
  all.iterations = 0;  // each process has its own
  std::vector<double> errors;
  std::map<std::string, std::vector<double>> counters;
  std::map<std::string, std::vector<double>> spent_us;
  for (const Measured* part : parts) {
    all.end_with(part->status, part->message);
    if (part->status == RunStatus::timed && all.status == RunStatus::timed &&
        (describe_timing(part->identity) != describe_timing(all.identity) ||
         part->identity.divided_by_threads != all.identity.divided_by_threads)) {
      all.end_with(RunStatus::error, "the runs were timed in different modes");
    }
    all.identity.full_name = std::min(all.identity.full_name, part->identity.full_name);
    all.ambiguous = all.ambiguous || part->ambiguous;
    all.runs_us.insert(all.runs_us.end(), part->runs_us.begin(), part->runs_us.end());
    errors.push_back(part->error_us);
    for (const auto& [counter, value] : part->counters) counters[counter].push_back(value);
    for (const auto& [spent_on, time] : part->spent_us) spent_us[spent_on].push_back(time);
  }
  for (const auto& [spent_on, times] : spent_us) all.spent_us[spent_on] = median(times);
  all.error_us = median(errors);
  for (auto& [counter, values] : counters) {
    // Bit masks have no midpoint, so take the upper of two middle values.
    std::ranges::sort(values);
    all.counters[counter] = values[values.size() / 2];
  }
  // Slow calls may miss most processes, so their median would miss them too.
  if (counters.contains(kTailCounter) && counters.at(kTailCounter).front() > 0)
    all.counters[kTailCounter] = geometric_mean(counters.at(kTailCounter));
  keep_highest_counts(all.counters, counters);
  return all;
}

}  // namespace

Measurements combine(const std::vector<Run>& runs) {
  std::map<std::string, std::vector<const Measured*>> by_name;
  for (const Run& run : runs) {
    for (const auto& [name, measured] : run.benchmarks) by_name[name].push_back(&measured);
  }
  Measurements combined;
  for (const auto& [name, parts] : by_name) combined.emplace_hint(combined.end(), name, combine_parts(parts));
  return combined;
}

std::optional<Measured> combine(const std::vector<Run>& runs, const std::string& name) {
  std::vector<const Measured*> parts;
  for (const Run& run : runs) {
    if (run.benchmarks.contains(name)) parts.push_back(&run.benchmarks.at(name));
  }
  return parts.empty() ? std::nullopt : std::optional{combine_parts(parts)};
}

Environment common_environment(const std::vector<Run>& runs) {
  Environment common;
  for (const Run& run : runs) {
    for (const auto& differences :
         {hardware_differences(common, run.environment), software_differences(common, run.environment)}) {
      if (!differences.empty()) {
        throw InputError{run.file, "it was not measured like the files before it: " + join(differences)};
      }
    }
    common.insert(run.environment.begin(), run.environment.end());
  }
  if (common.contains("gpu_name")) common.erase("host_name");
  return common;
}

void require_like_runs(const std::vector<Run>& runs) {
  for (auto later = runs.begin(); later != runs.end(); ++later) {
    for (auto earlier = runs.begin(); earlier != later; ++earlier) {
      const std::vector<std::string> differences = all_differences(earlier->environment, later->environment);
      const auto in_both = [&](const auto& benchmark) {
        return earlier->benchmarks.contains(benchmark.first);
      };
      if (!differences.empty() && std::ranges::any_of(later->benchmarks, in_both)) {
        throw InputError{
            later->file,
            fmt::format("it was not measured like {} ({}), so they are not runs of the same benchmarks; "
                        "is one of them left over from an earlier job?",
                        earlier->file, join(differences))};
      }
    }
  }
}

void declare_skips(Run& run, const Policy& policy, const std::string& gpu) {
  for (auto& [name, measured] : run.benchmarks) {
    if (measured.status != RunStatus::error) continue;
    // Each repetition has a message of its own, and one real error among them stands.
    measured.other_errors.insert(measured.other_errors.begin(), measured.message);
    const auto real =
        std::ranges::find_if(measured.other_errors, [&, &benchmark = name](const std::string& message) {
          return !policy.declares_skip(benchmark, gpu, message);
        });
    if (real == measured.other_errors.end()) {
      measured.status = RunStatus::skipped;
    } else {
      measured.message = *real;
    }
  }
}

}  // namespace kg::gate
