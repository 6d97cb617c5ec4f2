// fake_benchmark PLAN [Google Benchmark's flags]: reports the times in the plan, and logs each run to
// PLAN.log.
//
//   {"times": {"name": [µs in run 1, in run 2, ... the last repeats]}, "ending": "crash" | "hang" | "silent"}
//
// With "turns": true it takes turns as the kit does, and logs them, and how many cores it may use, beside the
// fake machine's file, and its process's number to PLAN.pids. "crowded": true makes it run out of memory when
// it does, "stuck_in": "name" hang in that one's slice, and "placement": [factors] scales its times then, by
// each factor in turn. The fake machine's "factors" scale a benchmark's time, as a driver would.
// "counters": {...} are reported with every time. "in_turns" and "alone" map a benchmark's name to the error
// that it ends with when it takes turns, and when it does not. "results": [...] are the checksums of
// each run. The reference refuses "wrong", and logs each of its own runs to PLAN.references.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "bench/turns.hpp"
#include "bench/verified.hpp"

namespace {

using nlohmann::json;

std::string setting(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

std::size_t count_lines(const std::string& file) {
  std::ifstream in{file};
  return static_cast<std::size_t>(std::count(std::istreambuf_iterator{in}, {}, '\n'));
}

// The card slows with each slice of either side, as one that warms up does.
double time_in_turns(const std::string& name, double time, bool is_stuck, const std::string& plan_file) {
  const std::string log = setting("FAKE_MACHINE", "") + ".turns";
  const auto note = [&](const char* what) {
    std::ofstream{log, std::ios::app} << what << ' ' << name << ' ' << plan_file << '\n';
  };
  const auto sample = [&] {
    note("slice");
    if (is_stuck) sleep(30);
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::ofstream{setting("FAKE_MACHINE", "") + ".cores", std::ios::app} << CPU_COUNT(&allowed) << '\n';
    return time * (1 + 0.0005 * static_cast<double>(count_lines(log)));
  };
  std::ofstream{plan_file + ".pids", std::ios::app} << getpid() << '\n';
  double clock = 0;
  return kg::detail::take_turns(
             name, sample, [&] { return ++clock; }, [&] { note("check"); })
      .repetitions.back();
}

int run(const std::string& plan_file, std::map<std::string, std::string> flags) {
  const auto plan = nlohmann::ordered_json::parse(std::ifstream{plan_file});
  const json factors =
      json::parse(std::ifstream{setting("FAKE_MACHINE", "")}).value("factors", json::object());
  const std::regex filter{
      flags.contains("--benchmark_filter") ? flags["--benchmark_filter"] : setting("BENCHMARK_FILTER", "."),
      std::regex::extended};
  const std::size_t earlier_runs = count_lines(plan_file + ".log");

  const bool takes_turns = plan.value("turns", false);
  const json errors = plan.value(kg::detail::takes_turns() ? "in_turns" : "alone", json::object());
  const auto results = plan.value("results", std::vector<std::string>{"same"});
  const std::string& result = results.at(std::min(earlier_runs, results.size() - 1));
  json rows = json::array();
  std::string log = setting("CUDA_VISIBLE_DEVICES", "");
  for (const auto& [name, times] : plan.at("times").items()) {
    const std::string full_name = name + "/repeats:1";
    if (!std::regex_search(full_name, filter)) continue;
    if (takes_turns) kg::detail::announce_turns(name);
    if (flags.contains("--benchmark_list_tests")) {
      std::cout << full_name << '\n';
      continue;
    }
    if (errors.contains(name)) {
      rows.push_back({{"name", full_name}, {"error_occurred", true}, {"error_message", errors.at(name)}});
      continue;
    }
    double time = times.at(std::min(earlier_runs, times.size() - 1)).get<double>() * factors.value(name, 1.0);
    if (takes_turns && kg::detail::takes_turns()) {
      if (plan.value("crowded", false)) throw std::runtime_error{"out of memory"};
      const std::vector<double> placement = plan.value("placement", std::vector{1.0});
      time *= placement.at(earlier_runs % placement.size());
      time = time_in_turns(name, time, plan.value("stuck_in", "") == name, plan_file);
    }
    rows.push_back({{"name", full_name}, {"real_time", time}, {"time_unit", "us"}});
    rows.back().update(plan.value("counters", json::object()));
    if (!kg::detail::verified_checksums(name).contains(result)) {
      std::ofstream{plan_file + ".references", std::ios::app} << name << '\n';
      if (result == "wrong") {
        rows.back().update({{"error_occurred", true}, {"error_message", result}});
      } else {
        kg::detail::note_as_verified(name, result);
      }
    }
    log += ' ' + name;
  }
  if (flags.contains("--benchmark_list_tests")) return 0;
  std::ofstream{plan_file + ".log", std::ios::app} << log << '\n';

  const std::string ending = plan.value("ending", "");
  if (ending == "hang") sleep(30);
  if (ending != "silent") std::ofstream{flags["--benchmark_out"]} << json{{"benchmarks", rows}};
  if (ending == "crash") std::abort();
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, std::string> flags;
  for (int i = 2; i < argc; ++i) {
    const std::string flag = argv[i];
    flags[flag.substr(0, flag.find('='))] = flag.substr(flag.find('=') + 1);
  }
  return run(argv[1], flags);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
