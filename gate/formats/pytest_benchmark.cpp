#include "formats/pytest_benchmark.hpp"

#include <cmath>

#include "formats/environment.hpp"
#include "formats/named_benchmarks.hpp"

namespace kg::gate {
namespace {

Measured read_test(const Json& test, const std::string& name) {
  const Json& stats = member(test, "stats");
  Measured measured{.runs_us = {1e6 * field<double>(stats, "median")},
                    .identity = {.full_name = name,
                                 .mode = kHostTime,
                                 .timer = field<std::string>(member(test, "options"), "timer", "")}};
  // The quartiles of a normal distribution lie 1.349 deviations apart, and a median's error is 1.253 times a
  // mean's.
  measured.error_us =
      1e6 * field<double>(stats, "iqr", 0) * 1.253 / 1.349 / std::sqrt(field<double>(stats, "rounds", 1));
  for (const auto& [key, value] : member(test, "extra_info").items()) {
    if (value.is_number()) measured.counters[key] = value.get<double>();
  }
  return measured;
}

// A number there is a counter, such as gpu_memory_mib for what the test used, unless it is a version too.
Environment environment_in_extra_info(const Json& test) {
  const Json& extra_info = member(test, "extra_info");
  const Environment all = environment_in(extra_info);
  Environment kept = software_in(all);
  for (const auto& [key, value] : all) {
    if (member(extra_info, key).is_string()) kept.emplace(key, value);
  }
  return kept;
}

}  // namespace

Run read_pytest_benchmark(const Json& document) {
  Run run{.environment = environment_in(member(document, "machine_info"))};
  const Json& commit = member(document, "commit_info");
  // Outside a repository, its id is a word.
  if (const auto id = field<std::string>(commit, "id", ""); id.size() >= 40)
    run.environment.emplace("commit", id + (field<bool>(commit, "dirty", false) ? "-dirty" : ""));
  NamedBenchmarks benchmarks;
  for (const Json& test : document.at("benchmarks")) {
    const auto name = field<std::string>(test, "fullname");
    within("benchmark " + name, [&] { benchmarks.add(name, read_test(test, name)); });
    run.environment.merge(environment_in_extra_info(test));
  }
  run.benchmarks = benchmarks.take();
  return run;
}

}  // namespace kg::gate
