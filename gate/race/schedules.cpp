#include "race/schedules.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace kg::gate {
namespace {

constexpr std::uint32_t kAllWarps = ~0U;
constexpr std::uint32_t kRandomWarps = 0;
// Thread 0 often speaks for its block, so the first warp is set against the others in both ways. With all
// warps late, whole blocks are.
constexpr std::array kSlowWarps{~1U, 1U, kRandomWarps, kAllWarps};

// These bound what the delays add to a run, to a few seconds.
constexpr std::uint64_t kMostDelayedLaunches = 4000;
constexpr std::uint64_t kLeastShareOfLaunches = 400;  // of one kernel
constexpr std::uint64_t kMostNanosecondsOnStreams = 1'000'000'000;

// A call that is made this often gets each pattern of slow streams within one run.
constexpr std::uint64_t kFrequent = 8;

std::uint64_t divide_up(std::uint64_t count, std::uint64_t size) {
  return (count + size - 1) / size;
}

struct Stretch {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Interest interest = Interest::none;
  bool is_one_of_several = false;  // a single site within a longer stretch
};

// The stretches between barriers, and then the sites of those that have several.
std::vector<Stretch> stretches_of(const Target& kernel, const InterestIn& interest_in) {
  std::vector<Stretch> stretches;
  std::vector<Stretch> open;
  const auto close = [&] {
    if (open.empty()) return;
    stretches.push_back(
        {open.front().first, open.back().last, std::ranges::min(open, {}, &Stretch::interest).interest});
    if (open.size() > 1) stretches.insert(stretches.end(), open.begin(), open.end());
    open.clear();
  };
  for (const auto& [offset, kind] : kernel.sites) {
    const Interest interest = interest_in(kernel, offset);
    if (interest != Interest::none) open.push_back({offset, offset, interest, true});
    if (interest == Interest::none || kind == SiteKind::barrier) close();
  }
  close();
  return stretches;
}

bool loads_shared_memory(const Target& kernel, const Stretch& stretch) {
  return std::any_of(kernel.sites.lower_bound(stretch.first), kernel.sites.upper_bound(stretch.last),
                     [](const auto& site) { return site.second == SiteKind::shared_load; });
}

}  // namespace

Schedules::Schedules(const Activity& activity, const InterestIn& interest_in, std::uint64_t seed,
                     Effort effort)
    : random_(seed) {
  for (const Target& target : activity.targets) {
    if (!target.is_a_call) {
      plan_kernel(target, interest_in, effort);
    } else if (interest_in(target, 0) != Interest::none) {
      calls_.push_back({target.key, std::max<std::uint64_t>(target.uses, 1), {}});
      if (target.name == "cuGraphLaunch") graphs_ = target.key;
    }
  }
  if (calls_.empty()) return;
  // Each bit of a stream's number takes two runs. Streams that work together are mostly made together.
  const std::size_t bits = std::bit_width(std::max<std::size_t>(activity.streams, 1) - 1);
  stream_patterns_ =
      std::max<std::size_t>(2 * std::min<std::size_t>(bits, effort == Effort::quick ? 2 : 5), 1);
  const bool are_all_frequent = std::ranges::min(calls_, {}, &Plan::uses).uses >= kFrequent;
  const std::size_t runs = are_all_frequent ? 2 : stream_patterns_;
  runs_needed_ = std::max(runs_needed_, effort == Effort::quick ? runs : 2 * stream_patterns_);
}

void Schedules::plan_kernel(const Target& kernel, const InterestIn& interest_in, Effort effort) {
  std::vector<std::pair<Stretch, Delay>> all;
  for (const Stretch& stretch : stretches_of(kernel, interest_in)) {
    for (const std::uint32_t slow : kSlowWarps)
      all.push_back({stretch, {.first = stretch.first, .last = stretch.last, .slow = slow}});
    if (!stretch.is_one_of_several && loads_shared_memory(kernel, stretch))
      all.push_back({stretch, {.kind = DelayKind::lanes, .first = stretch.first, .last = stretch.last}});
  }
  if (all.empty()) return;
  std::ranges::shuffle(all, random_);
  std::ranges::stable_sort(
      all, {}, [](const auto& each) { return std::pair{each.first.is_one_of_several, each.first.interest}; });
  Plan& plan = kernels_.emplace_back(Plan{kernel.key, std::max<std::uint64_t>(kernel.uses, 1), {}});
  std::size_t due = 0;
  for (const auto& [stretch, delay] : all) {
    plan.delays.push_back(delay);
    if (!stretch.is_one_of_several || stretch.interest == Interest::near_a_changed_line) ++due;
  }
  if (effort == Effort::thorough) due = 2 * all.size();
  runs_needed_ =
      std::max<std::size_t>({runs_needed_, divide_up(due, std::min(plan.uses, kLeastShareOfLaunches)),
                             effort == Effort::quick ? 2U : 8U});
}

Schedule Schedules::next() {
  Schedule schedule;
  add_kernels(schedule);
  add_calls(schedule);
  // Of two places that fail, the later is named. A late graph can also upset a race among its own kernels, so
  // those come after it.
  std::ranges::stable_partition(schedule, [&](const ScheduledDelay& each) { return each.target == graphs_; });
  ++runs_;
  return schedule;
}

void Schedules::add_kernels(Schedule& schedule) {
  for (Plan& plan : kernels_) {
    const std::uint64_t every = divide_up(
        plan.uses, std::max<std::uint64_t>(kMostDelayedLaunches / kernels_.size(), kLeastShareOfLaunches));
    const std::uint64_t turns = divide_up(plan.uses, every);
    const auto first = static_cast<std::ptrdiff_t>(schedule.size());
    for (std::uint64_t turn = 0; turn < turns; ++turn) {
      Delay delay = plan.delays[plan.next++ % plan.delays.size()];
      delay.salt = static_cast<std::uint32_t>(random_() % 1024);
      delay.one_block_in = 2U << (random_() % 2);
      // From an eighth of a millisecond to two. A kernel with few launches can afford the longest.
      delay.nanoseconds = 1U << (17U + 2 * (turns > 100 ? random_() % 2 : 1 + random_() % 2));
      if (delay.slow == kRandomWarps) delay.slow = static_cast<std::uint32_t>(random_());
      schedule.push_back({plan.key, every, delay});
    }
    // A test's first launches are often its smallest.
    std::shuffle(schedule.begin() + first, schedule.end(), random_);
  }
}

void Schedules::add_calls(Schedule& schedule) {
  // The streams whose numbers have one bit set, or have it clear. Any two differ in some bit.
  constexpr std::array kWithBitClear{0x55555555U, 0x33333333U, 0x0F0F0F0FU, 0x00FF00FFU, 0x0000FFFFU};
  constexpr std::uint64_t kShortest = 300'000;
  constexpr std::uint64_t kLongest = 20'000'000;
  for (const Plan& plan : calls_) {
    const std::uint64_t share =
        std::clamp(kMostNanosecondsOnStreams / calls_.size(), 10 * kShortest, 5 * kLongest);
    const std::uint64_t nanoseconds = std::clamp(share / plan.uses, kShortest, kLongest);
    const auto salt = static_cast<std::uint32_t>(random_() % 1024);
    for (std::uint64_t turn = 0; turn < (plan.uses < kFrequent ? 1 : 4 * kFrequent); ++turn) {
      const std::size_t pattern = (plan.uses < kFrequent ? runs_ : random_()) % stream_patterns_;
      const std::uint32_t clear = kWithBitClear.at(pattern / 2);
      schedule.push_back({plan.key,
                          divide_up(plan.uses * nanoseconds, share),
                          {.kind = DelayKind::stream,
                           .nanoseconds = static_cast<std::uint32_t>(nanoseconds),
                           .slow = pattern % 2 == 0 ? clear : ~clear,
                           .salt = salt}});
    }
  }
}

}  // namespace kg::gate
