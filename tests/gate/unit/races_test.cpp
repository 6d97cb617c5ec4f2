// The search for races, against simulated tests.
#include <gmock/gmock.h>

#include <algorithm>

#include "formats/activity.hpp"
#include "race/changed_lines.hpp"
#include "race/diagnose.hpp"

namespace races {
namespace {

using namespace kg::gate;
using testing::ElementsAre;
using Cause = Diagnosis::Kind;

constexpr std::uint64_t kKernel = 7;
constexpr std::uint64_t kCopy = 8;

// A kernel of 200 sites, of which each twentieth is a barrier, and a copy.
Activity activity_with(std::uint64_t launches) {
  Target kernel{.key = kKernel, .uses = launches};
  for (std::uint32_t i = 0; i < 200; ++i)
    kernel.sites[16 * i] = i % 20 == 19 ? SiteKind::barrier : SiteKind::shared_load;
  return {.targets = {kernel, {.key = kCopy, .is_a_call = true, .uses = 1}}, .streams = 4};
}

Interest usual(const Target& /*target*/, std::uint32_t /*offset*/) {
  return Interest::usual;
}

bool delays_site(const Treatment& treatment, std::uint32_t offset) {
  return treatment && std::ranges::any_of(*treatment, [&](const ScheduledDelay& each) {
           return each.delay.kind == DelayKind::warps && each.delay.first <= offset &&
                  offset <= each.delay.last;
         });
}

Diagnosis diagnosis_of(const std::function<bool(const Treatment&, std::size_t at_once)>& fails,
                       std::size_t at_once = 8, const Activity& activity = activity_with(500)) {
  const RunEach run_each = [&](const std::vector<Treatment>& treatments, std::size_t most) {
    Failures failures;
    for (const Treatment& each : treatments)
      failures.push_back(fails(each, most) ? std::optional<std::string>{"wrong"} : std::nullopt);
    return failures;
  };
  return diagnose(Schedules{activity, usual, 1, Effort::thorough}.next(), "", activity, run_each, at_once);
}

TEST(Schedules, TryEverySiteAloneAndRepeatWithTheirSeed) {
  Schedules schedules{activity_with(40), usual, 5, Effort::thorough};
  Schedules again{activity_with(40), usual, 5, Effort::thorough};
  std::set<std::uint32_t> alone;
  for (std::size_t run = 0; run < schedules.runs_needed(); ++run) {
    const Schedule schedule = schedules.next();
    EXPECT_EQ(schedule.front().delay.salt, again.next().front().delay.salt);
    for (const ScheduledDelay& each : schedule) {
      if (each.target == kKernel && each.delay.first == each.delay.last) alone.insert(each.delay.first);
    }
  }
  EXPECT_EQ(alone.size(), 200U);
}

TEST(Schedules, LetAKernelBeNamedBeforeItsGraphAndACopyBeforeAKernel) {
  const auto named_beside = [](const char* call) {
    Activity activity = activity_with(500);
    activity.targets.back().name = call;
    const auto fails = [](const Treatment& treatment, std::size_t /*at_once*/) {
      return treatment && !treatment->empty();
    };
    return diagnosis_of(fails, 8, activity).places.at(0).target;
  };
  EXPECT_EQ(named_beside("cuGraphLaunch"), kKernel);
  EXPECT_EQ(named_beside("cuMemcpyAsync"), kCopy);
}

TEST(Schedules, StartWithTheChangedCode) {
  const auto interest = [](const Target&, std::uint32_t offset) {
    return offset == 16 * 133 ? Interest::near_a_changed_line : Interest::usual;
  };
  Schedules schedules{activity_with(1), interest, 1, Effort::quick};
  EXPECT_EQ(schedules.next().front().delay.first, 16U * 120);
  bool was_alone = false;
  for (std::size_t run = 1; run < schedules.runs_needed(); ++run)
    was_alone = schedules.next().front().delay.first == 16 * 133 || was_alone;
  EXPECT_TRUE(was_alone);
}

TEST(Schedules, SetEachStreamAgainstEachOther) {
  const auto only_calls = [](const Target& target, std::uint32_t) {
    return target.is_a_call ? Interest::usual : Interest::none;
  };
  Schedules schedules{activity_with(1), only_calls, 1, Effort::quick};
  std::set<std::pair<unsigned, unsigned>> slow_and_fast;
  for (std::size_t run = 0; run < schedules.runs_needed(); ++run) {
    const std::uint32_t slow = schedules.next().front().delay.slow;
    for (unsigned pair = 0; pair < 16; ++pair) {
      if ((slow >> (pair / 4) & 1U) != 0 && (slow >> (pair % 4) & 1U) == 0)
        slow_and_fast.emplace(pair / 4, pair % 4);
    }
  }
  EXPECT_EQ(slow_and_fast.size(), 12U);
}

TEST(Schedules, AddAFewSecondsAtMostToAMillionLaunches) {
  Activity activity = activity_with(1'000'000);
  activity.targets.back().uses = 1'000'000;
  std::map<std::uint64_t, std::pair<double, double>> sums;
  for (const ScheduledDelay& each : Schedules{activity, usual, 1, Effort::quick}.next()) {
    sums[each.target].first += 1e-9 * each.delay.nanoseconds * 1e6 / static_cast<double>(each.every);
    ++sums[each.target].second;
  }
  for (const auto& [target, sum] : sums) EXPECT_LT(sum.first / sum.second, 2) << target;
}

TEST(Diagnose, FindsTheLastSiteAtWhichAWaitLosesTheRace) {
  for (const std::size_t at_once : {1U, 2U, 8U}) {
    // A wait anywhere from site 120 to site 133 makes site 133 late.
    const Diagnosis found = diagnosis_of(
        [](const Treatment& treatment, std::size_t) {
          for (std::uint32_t site = 120; site <= 133; ++site) {
            if (delays_site(treatment, 16 * site)) return true;
          }
          return false;
        },
        at_once);
    EXPECT_EQ(found.kind, Cause::race);
    EXPECT_THAT(found.places, ElementsAre(Place{kKernel, DelayKind::warps, 16 * 133, 16 * 133})) << at_once;
  }
}

TEST(Diagnose, KeepsTwoPlacesIfTheRaceNeedsBoth) {
  const Diagnosis found = diagnosis_of([](const Treatment& treatment, std::size_t) {
    return delays_site(treatment, 16) && std::ranges::count(*treatment, kCopy, &ScheduledDelay::target) != 0;
  });
  EXPECT_THAT(found.places,
              ElementsAre(Place{kKernel, DelayKind::warps, 16, 16}, Place{kCopy, DelayKind::stream}));
}

TEST(Diagnose, NamesNoSiteIfPatchingAloneIsEnough) {
  const Diagnosis found =
      diagnosis_of([](const Treatment& treatment, std::size_t) { return treatment.has_value(); });
  EXPECT_EQ(found.kind, Cause::race);
  EXPECT_THAT(found.places, testing::IsEmpty());
}

TEST(Diagnose, BlamesNoRaceForOtherFailures) {
  EXPECT_EQ(diagnosis_of([](const Treatment&, std::size_t) { return true; }).kind,
            Cause::fails_without_delays);
  EXPECT_EQ(diagnosis_of([](const Treatment&, std::size_t) { return false; }).kind, Cause::not_repeated);
  EXPECT_EQ(diagnosis_of([](const Treatment&, std::size_t at_once) { return at_once > 1; }).kind,
            Cause::fails_in_company);
  // As when patched processes together run out of memory.
  EXPECT_EQ(
      diagnosis_of([](const Treatment& patched, std::size_t at_once) { return patched && at_once > 1; }).kind,
      Cause::fails_in_company);
}

TEST(Diagnose, SeldomTakesAFlakyTestForARace) {
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  int races = 0;
  for (int trial = 0; trial < 100; ++trial)
    races +=
        diagnosis_of([&](const Treatment&, std::size_t) { return random() % 4 == 0; }).kind == Cause::race
            ? 1
            : 0;
  EXPECT_LE(races, 3);
}

TEST(ChangedLines, AreThoseAroundEachHunk) {
  const ChangedLines changes{
      "--- a/src/my scan.cu\t\n+++ b/src/my scan.cu\t\n@@ -40 +39,0 @@ a + b\n-  __syncthreads();\n"
      "@@ -90,2 +100,30 @@\n"};
  EXPECT_EQ(changes.interest_in({{"/opt/helper.cuh", 3}, {"/installed/my scan.cu", 36}}),
            Interest::near_a_changed_line);
  EXPECT_EQ(changes.interest_in({{"my scan.cu", 129}}), Interest::near_a_changed_line);
  EXPECT_EQ(changes.interest_in({{"my scan.cu", 70}}), Interest::in_a_changed_file);
  EXPECT_EQ(changes.interest_in({{"other.cu", 39}}), Interest::usual);
}

TEST(Activity, AddsUpSeveralProcesses) {
  Activity activity;
  add_process(activity, "delays 2\nstreams 1\nkernel 5 3 a.cubin k\nsite 16 1\n");
  add_process(activity,
              "delays 1\nproblem it broke\ncall 6 9 - cuMemcpyAsync\nkernel 5 4 a.cubin k\nsite 32 4\n");
  ASSERT_EQ(activity.targets.size(), 2U);
  EXPECT_EQ(activity.delays, 3U);
  EXPECT_EQ(activity.targets[0].uses, 4U);
  EXPECT_EQ(activity.targets[0].sites.size(), 2U);
  EXPECT_THAT(activity.problems, ElementsAre("it broke"));
}

}  // namespace
}  // namespace races
