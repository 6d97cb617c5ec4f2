#include "explain/shares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "explain/causes.hpp"
#include "model/counts.hpp"
#include "model/kernel_names.hpp"

namespace kg::gate {
namespace {

constexpr const char* kOverlap = "overlap of streams";

struct Portion {
  Share share;
  const Kernel* before = nullptr;
  const Kernel* after = nullptr;

  [[nodiscard]] bool is_a_kernel() const { return before != nullptr || after != nullptr; }
  [[nodiscard]] bool differs() const { return before == nullptr || after == nullptr || *before != *after; }
};

double time_of(const Measured& side, const std::string& part) {
  return side.spent_us.contains(part) ? side.spent_us.at(part) : 0;
}

// A kernel whose template arguments or name have changed still stands for the one that is gone.
void join_successors(std::vector<Portion>& portions) {
  const auto is_gone = [](const Portion& each) { return each.after == nullptr; };
  const auto is_new = [](const Portion& each) { return each.before == nullptr; };
  for (const bool needs_its_template : {true, false}) {
    if (!needs_its_template &&
        (std::ranges::count_if(portions, is_gone) != 1 || std::ranges::count_if(portions, is_new) != 1))
      break;
    for (Portion& successor : portions) {
      if (!is_new(successor) || successor.after == nullptr) continue;
      const auto gone = std::ranges::find_if(portions, [&](const Portion& each) {
        return is_gone(each) && each.before != nullptr &&
               (!needs_its_template ||
                template_name(each.before->name) == template_name(successor.after->name));
      });
      if (gone == portions.end()) continue;
      successor.before = std::exchange(gone->before, nullptr);
      successor.share.before_us = gone->share.before_us;
    }
    std::erase_if(portions, [](const Portion& each) { return !each.is_a_kernel(); });
  }
}

std::vector<Portion> kernels_of(const Pair<Measured>& work) {
  std::map<std::string, Portion> by_name;
  for (const Kernel& kernel : work.base.kernels) by_name[kernel.name].before = &kernel;
  for (const Kernel& kernel : work.changed.kernels) by_name[kernel.name].after = &kernel;
  std::set<std::string> names;
  for (const auto& [name, portion] : by_name) names.insert(name);
  const std::map<std::string, std::string> shown = short_names(names);
  std::vector<Portion> portions;
  for (auto& [name, portion] : by_name) {
    portion.share = {shown.at(name), time_of(work.base, name), time_of(work.changed, name)};
    portions.push_back(portion);
  }
  join_successors(portions);
  return portions;
}

// The time that is saved because parts run side by side, which counts against their sum.
double overlap_of(const Measured& side) {
  double sum = 0;
  for (const auto& [part, time] : side.spent_us) sum += part == kIdleGaps ? 0 : time;
  return side.runs_us.empty() ? 0 : std::min(side.runs_us.front() - sum, 0.0);
}

class Sharing {
 public:
  Sharing(const Row& row, const std::string& mode, const Pair<Measured>& work, Known known)
      : work_(work),
        known_(known),
        loss_(row.ratio.value_or(1) - 1),
        lost_us_(loss_ * row.baseline_us.value_or(0)),
        has_gaps_(!mode.starts_with(kTracedTime)),
        times_the_host_(mode == "wall" || mode == kHostTime || mode == kPythonTime),
        kernels_(kernels_of(work)) {}

  Loss run() {
    if (known_ == Known::kernels_only) {
      if (std::ranges::count_if(kernels_, &Portion::differs) == 1)
        blame(*std::ranges::find_if(kernels_, &Portion::differs));
      return result_;
    }
    const std::vector<Portion> moved = portions_that_moved();
    if (!moved.empty() && accounts_for_it(moved.front().share)) {
      for (const Portion& portion : moved) result_.explanation.shares.push_back(portion.share);
      blame(moved.front());
    } else {
      blame_what_the_trace_cannot_show();
    }
    return result_;
  }

 private:
  // To account for the loss, a part must itself be slower by about as much as the whole.
  [[nodiscard]] bool accounts_for_it(const Share& share) const {
    const double per_call = known_ == Known::one_call ? lost_us_ : loss_ * kernels_us();
    return share.lost_us() >= std::min(lost_us_, per_call) / 4 &&
           share.lost_us() >= std::abs(share.before_us) * loss_ / 3;
  }

  [[nodiscard]] double kernels_us() const {
    double sum = 0;
    for (const Portion& kernel : kernels_) sum += kernel.share.before_us;
    return sum;
  }

  [[nodiscard]] std::vector<Portion> portions_that_moved() const {
    std::vector<Portion> all = kernels_;
    const bool is_exact = known_ == Known::one_call;
    // Set-up is noisy, and so is the host. Their times count only where more calls bear them out.
    for (const char* part : {kToHost, kToDevice, kOnDevice, kFills}) {
      if (is_exact || !more_counts(work_.base, work_.changed, part).empty())
        all.push_back({{part, time_of(work_.base, part), time_of(work_.changed, part)}});
    }
    if (is_exact) all.push_back({{kOverlap, overlap_of(work_.base), overlap_of(work_.changed)}});
    if (is_exact && has_gaps_ &&
        (times_the_host_ || !more_counts(work_.base, work_.changed, kIdleGaps).empty()))
      all.push_back({{kIdleGaps, time_of(work_.base, kIdleGaps), time_of(work_.changed, kIdleGaps)}});
    double most_us = 0;
    for (const Portion& each : all) most_us = std::max(most_us, each.share.lost_us());
    std::erase_if(all, [&](const Portion& each) {
      const double moved_us = std::abs(each.share.lost_us());
      return moved_us <= 0.05 * most_us || moved_us <= std::min(0.01, loss_ / 3) * each.share.before_us;
    });
    std::ranges::stable_sort(all, std::greater{}, [](const Portion& each) { return each.share.lost_us(); });
    return all;
  }

  void blame(const Portion& portion) {
    const Share& share = portion.share;
    Explanation& explanation = result_.explanation;
    if (!portion.is_a_kernel()) {
      const std::vector<std::string> more = more_counts(work_.base, work_.changed, share.part);
      Why why = more.empty() ? Why::part_takes_longer : Why::more_of_a_part;
      if (share.part == kIdleGaps) why = more.empty() ? Why::idle_for_longer : Why::idle_through_calls;
      if (share.part == kOverlap) why = Why::lost_overlap;
      explanation.cause = {{why, share.part, Duration{share.lost_us()}, more}};
      return;
    }
    explanation.kernel = share.part;
    if (portion.after == nullptr) return;
    const bool has_times = share.lost_us() > 0;
    if (portion.before == nullptr) {
      if (has_times) explanation.cause = {{Why::kernel_is_new, Duration{share.after_us}}};
      return;
    }
    const double slowdown = has_times && share.before_us > 0 ? share.after_us / share.before_us : 1 + loss_;
    const double launches =
        static_cast<double>(portion.after->launches) / std::max(portion.before->launches, 1);
    const bool does_more = has_times ? launches < 2 * slowdown : portion.before->grid == portion.after->grid;
    if (launches - 1 >= (slowdown - 1) / 2 && does_more) {
      explanation.cause = {{Why::launched_more_often, portion.after->launches, portion.before->launches}};
    } else if (launches <= 1 || launches < slowdown) {
      result_.suspect = {*portion.before, *portion.after};
      result_.of_one_launch = slowdown / std::max(launches, 1e-3) - 1;
    }
  }

  // A trace of a few calls is too coarse for a small loss, and does not time the host.
  void blame_what_the_trace_cannot_show() {
    constexpr double kSmallLoss = 0.05;
    const auto longest =
        std::ranges::max_element(kernels_, {}, [](const Portion& each) { return each.share.before_us; });
    const std::vector<std::string> more = more_counts(work_.base, work_.changed, kIdleGaps);
    const bool is_same_work = std::ranges::none_of(kernels_, &Portion::differs);
    if (has_gaps_ && !more.empty()) {
      result_.explanation.cause = {{Why::more_calls, more}};
    } else if (loss_ >= kSmallLoss) {
      if (times_the_host_ && is_same_work)
        result_.explanation.cause = {{Why::lost_on_the_host, Duration{lost_us_}}};
    } else if (longest != kernels_.end() && longest->share.before_us > kernels_us() / 2) {
      blame({{longest->share.part}, longest->before, longest->after});
    }
  }

  const Pair<Measured>& work_;
  Known known_;
  double loss_;
  double lost_us_;
  bool has_gaps_;  // its time includes those in which the GPU is idle
  bool times_the_host_;
  std::vector<Portion> kernels_;
  Loss result_;
};

}  // namespace

Loss share_out(const Row& row, const std::string& mode, const Pair<Measured>& work, Known known) {
  return Sharing{row, mode, work, known}.run();
}

}  // namespace kg::gate
