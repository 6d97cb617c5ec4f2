// Gates planted_slow_perf against planted_fast_perf, and scores the causes. It takes the card for itself.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "explain/explain.hpp"
#include "explain/investigate.hpp"
#include "judge/decide.hpp"
#include "report/wording.hpp"
#include "support/system.hpp"

namespace {

using namespace kg::gate;

struct Expected {
  Why cause;
  std::string source;  // is in the line that it names
};

const std::map<std::string, Expected> kExpected{
    {"uncoalesced", {Why::no_longer_coalesced, "here: uncoalesced"}},
    {"spills", {Why::spills_to_local_memory, "k * kThreads"}},
    {"occupancy", {Why::fewer_fit_an_sm, "double_one"}},
    {"fp64", {Why::computes_in_fp64, "here: fp64"}},
    {"division", {Why::divides, "here: division"}},
    {"tensor_cores", {Why::lost_tensor_cores, "sum +="}},
    {"atomics", {Why::executes_more_of_a_kind, "here: atomics"}},
    {"divergence", {Why::diverges, "++step"}},
    {"unrolling", {Why::lost_unrolling, "here: unrolling"}},
    {"tail", {Why::grid_has_a_tail, "decay_all"}},
    {"traffic", {Why::more_traffic, "here: traffic"}},
    {"waits", {Why::idle_through_calls, ""}},
    {"bank_conflicts", {Why::bank_conflicts, "tile[threadIdx.x][y]"}},
    {"narrower_access", {Why::narrower_access, "load_vector"}},
    {"sleep", {Why::sleeps, "__nanosleep"}}};

// How many have the right cause. A wrong one fails the test.
std::size_t score(const Verdict& verdict, const char* title) {
  std::size_t right = 0;
  for (const Row& row : verdict.benchmarks) {
    std::cout << fmt::format("{:16} {:>9}  {}\n", row.name, report::cells_of(row).change,
                             join(report::describe_why(row), "  "));
    if (!row.explanation || row.explanation->cause.empty()) continue;
    const Expected& expected = kExpected.at(row.name);
    const bool is_right = row.explanation->cause.front().why == expected.cause &&
                          row.explanation->source.find(expected.source) != std::string::npos;
    EXPECT_TRUE(is_right) << row.name;
    right += is_right ? 1 : 0;
  }
  for (const Finding& finding : verdict.findings) std::cout << report::describe(finding.reasons) << '\n';
  std::cout << fmt::format("{}: {} of {} have the right cause.\n\n", title, right, kExpected.size());
  return right;
}

TEST(PlantedSlowdowns, GetTheRightCauseOrNone) {
  const TemporaryFolder folder;
  const auto suite_of = [&](const char* program) {
    return Suite{.build_dir = folder.path(),
                 .source_dir = SOURCE_DIR,
                 .programs = {{.name = "planted",
                               .command = {own_program().replace_filename(program)},
                               .baselines = folder.path() / "baselines",
                               .timeout_s = 120}}};
  };
  const Suite base = suite_of("planted_fast_perf");
  const Suite changed = suite_of("planted_slow_perf");
  Bench bench{changed};
  Evidence evidence{Question::build, bench.conditions({})};
  evidence.conditions.tolerance = 0.005;
  evidence.conditions.time_limit_s = 20;
  const Subject subject{{changed.programs.front()}, {}, &base};
  const Policy policy;
  Experiment experiment{bench, subject, policy, evidence.conditions};
  gather(evidence, policy, experiment);
  const Verdict verdict = explain(decide(evidence, policy), evidence);

  setenv("KERNELGATE_EXPLAIN_SECONDS", "600", 1);
  const Verdict counted = investigate(verdict, evidence, experiment, bench);
  const bool has_counters = std::ranges::none_of(counted.findings, [](const Finding& finding) {
    return finding.has(Why::no_profiler) || finding.has(Why::counters_are_forbidden) ||
           finding.has(Why::profiler_failed);
  });
  EXPECT_GE(score(counted, has_counters ? "With counters" : "Without counters"), has_counters ? 12 : 7);
  if (!has_counters) return;

  write_file(folder.path() / "ncu", "#!/bin/sh\necho ==ERROR== ERR_NVGPUCTRPERM");
  std::filesystem::permissions(folder.path() / "ncu", std::filesystem::perms::owner_all);
  setenv("PATH", (folder.path().string() + ':' + setting("PATH")).c_str(), 1);
  EXPECT_GE(score(investigate(verdict, evidence, experiment, bench), "Without counters"), 7);
}

}  // namespace
