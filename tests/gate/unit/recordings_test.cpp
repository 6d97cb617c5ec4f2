// Result files of two real cards, and what `calibrate` makes of a few.
#include "baselines/calibration.hpp"
#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::vector<kg::gate::Run> recordings(const std::string& card, const std::string& prefix) {
  std::vector<kg::gate::Run> runs;
  for (const auto& entry : fs::directory_iterator{data_path("recordings/h100-card-" + card)}) {
    if (entry.path().filename().string().starts_with(prefix)) runs.push_back(read_run(entry.path()));
  }
  std::ranges::sort(runs, {}, &kg::gate::Run::file);
  return runs;
}

void expect_both_columns_won(const Baseline& baseline, const std::string& card) {
  for (const auto& run : recordings(card, "same")) {
    EXPECT_EQ(judged(baseline, {run}).effect(), Effect::pass) << run.file;
  }
  int large = 0;
  for (const auto& run : recordings(card, "plus")) {
    for (const Row& row : judged(baseline, {run}).benchmarks) {
      if (row.baseline_us < 40) continue;
      ++large;
      EXPECT_EQ(row.status, Status::slower) << run.file << ' ' << row.name;
    }
  }
  EXPECT_EQ(large, 6 * 7);
}

TEST(Recordings, NoFalseAlarmAndEverySlowdownCaught) {
  for (const char* recorded_on : {"a", "b"}) {
    const auto same = recordings(recorded_on, "same");
    const Baseline baseline = record({same.begin(), same.begin() + 5}, std::nullopt, "", "");
    for (const char* card : {"a", "b"}) expect_both_columns_won(baseline, card);
  }
}

TEST(Calibration, ProposesAToleranceOnlyForWhatIsNoisy) {
  std::vector<kg::gate::Run> runs;
  for (const double time : {100., 100.1, 99.9, 100., 100.1, 104., 96., 103.5}) {
    runs.push_back(run_of({{"noisy", time}, {"steady", 50}}));
  }
  const Calibration found = calibrate(runs, {}, {});
  EXPECT_EQ(found.trials, 24U);
  EXPECT_GT(found.red_trials.size(), 0U);
  EXPECT_GT(found.benchmarks.at(0).tolerance, 0.04);
  EXPECT_FALSE(found.benchmarks.at(1).needs_wider_tolerance);
  EXPECT_EQ(found.benchmarks.at(1).false_alarms, 0U);
  runs.resize(5);
  EXPECT_THAT([&] { calibrate(runs, {}, {}); }, refuses_with("at least 6 runs"));
}

}  // namespace
