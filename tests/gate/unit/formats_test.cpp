// Files of every released format open whole. A new format adds a file and a test, and changes none of these.
#include "formats/bisect_notes.hpp"
#include "formats/history.hpp"
#include "formats/json.hpp"
#include "formats/renames.hpp"
#include "gate/support.hpp"
#include "judge/resources.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::string stored(const std::string& name) {
  return read_file(data_path("formats") / name);
}

// Writing what was read gives back every value, and may add more.
void expect_nothing_lost(const std::string& original, const std::string& written) {
  const Json kept = Json::parse(written).flatten();
  const Json values = Json::parse(original).flatten();
  for (const auto& item : values.items()) {
    EXPECT_EQ(kept.value(item.key(), Json{"absent"}), item.value()) << item.key();
  }
}

TEST(Format1, Baseline) {
  expect_nothing_lost(stored("baseline-1.json"),
                      format_baseline(parse_baseline(stored("baseline-1.json"), "")));
}

TEST(Format1, BaselineWithIdentitiesAndCards) {
  const std::string text = stored("baseline-1-with-identities.json");
  expect_nothing_lost(text, format_baseline(parse_baseline(text, "")));
}

TEST(Format1, Resources) {
  expect_nothing_lost(stored("resources-1.json"),
                      format_resources(parse_resources(stored("resources-1.json"), "")));
}

TEST(Format1, Verdict) {
  Json in_todays_format = Json::parse(stored("verdict-1.json"));
  in_todays_format["format"] = 2;
  expect_nothing_lost(in_todays_format.dump(), format_verdict(parse_verdict(stored("verdict-1.json"), "")));
}

TEST(Format2, Verdict) {
  expect_nothing_lost(stored("verdict-2.json"), format_verdict(parse_verdict(stored("verdict-2.json"), "")));
}

TEST(Format1, BaselineWithTimersAndThreads) {
  const std::string text = stored("baseline-1-with-timers.json");
  expect_nothing_lost(text, format_baseline(parse_baseline(text, "")));
}

TEST(Format1, BisectNotes) {
  const std::string text = stored("bisect-1.json");
  expect_nothing_lost(text, format_bisect_notes(parse_bisect_notes(text, "")));
}

// Only other programs read this one, so the same history must still give them every value.
TEST(Format1, HistoryReport) {
  History history{.series = {{.name = "a", .gpu = "h100", .reasons = {{1, "more checks"}}}},
                  .shifts = {{.ratio = 1.04, .at = 1, .good = 0, .bad = 1}},
                  .problems = {"h100/2030-01.jsonl:3 was skipped: the run: it holds no JSON object"}};
  for (const std::uint32_t run : {0U, 1U}) {
    history.runs.push_back({std::string(40, run == 0 ? 'a' : 'b'), 1'893'456'000 + run, run + 1, "h100",
                            "GPU-1", "580.1", "13.0"});
    history.series[0].points.push_back({run, run == 0 ? 100.F : 104.F, 0.5F, 100.F});
  }
  expect_nothing_lost(stored("history-report-1.json"),
                      format_history(history, "https://forge.invalid/o/r/commit/"));
}

TEST(Format1, Result) {
  const kg::gate::Run run = parse_run(stored("result-1.json"), "");
  const Measured& measured = run.benchmarks.at("scale/tuned/256M");
  EXPECT_EQ(run.environment.at("driver_version"), "580.178.04");
  EXPECT_NEAR(measured.runs_us.at(0), 706, 1);
  EXPECT_EQ(measured.identity.mode, "cold");
  EXPECT_THAT(measured.source, testing::StartsWith("tests/perf/scale_perf.cpp:"));
  EXPECT_EQ(measured.kernels.at(0).grid, "262144x1x1");
  EXPECT_EQ(measured.counters.at("sm_clock_mhz"), 1980);
}

TEST(Format1, Policy) {
  const Policy policy = parse_policy(stored("policy-1.json"), "");
  const auto values = [&](const char* gpu) {
    const Limits limits = policy.limits("scale/1", gpu);
    return std::tuple{limits.tolerance, limits.floor_us.value_or(0), limits.drift_limit, limits.gate_time,
                      limits.may_skip};
  };
  EXPECT_EQ(values("h100"), std::tuple(0.03, 0.25, 0.2, true, false));
  EXPECT_EQ(values("t4"), std::tuple(0.06, 1.0, 0.15, false, true));
  EXPECT_EQ(policy.rules.at(0).by, "bytes_per_second");
  EXPECT_EQ(policy.rules.at(0).at_least, 0.95);
  EXPECT_EQ(policy.waivers.at(0).expires, "2027-03-01");
  EXPECT_EQ(policy.reasons.at(0).text, "a noisy runner");
}

TEST(History, OfFormatOneOpens) {
  const std::string line = read_file(data_path("formats/history-1.jsonl"));
  const PastRun run = parse_past_run(line);
  EXPECT_EQ(run.times.at("a").time_us, 101.5);
  EXPECT_EQ(format_past_run(run), line);
}

TEST(Renames, OfFormatOneOpen) {
  const std::string text = read_file(data_path("formats/renames-1.json"));
  const Renames renames = parse_renames(text, "");
  EXPECT_EQ(renames.benchmark("gemm/fp16"), "matmul/fp16");
  EXPECT_EQ(renames.benchmark("gemm"), "gemm");
  EXPECT_EQ(renames.program("gemm"), "matmul");
  EXPECT_EQ(format_renames(renames), text);
}

}  // namespace
