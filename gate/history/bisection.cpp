#include "history/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "stats/sequential.hpp"

namespace kg::gate {
namespace {

constexpr double kMostOfIt = 0.7;

class Bisector {
 public:
  Bisector(std::size_t last, const PairOfCommits& measure, const ChangedFiles& changed_files)
      : last_(last), measure_(measure), changed_files_(changed_files) {}

  Bisection run() {
    Bisection found{.bad = last_};
    const bool is_slower = confirm_the_ends();
    const double loss = mean(0, last_);
    found.ratio = std::exp(loss);
    if (!is_slower) return found;

    const auto [parent, suspect] = find_lasting_step(loss);
    found.suspect = suspect;
    const bool has_it_all = is_above(parent, suspect, kMostOfIt * loss).value_or(false);
    found.suspects_ratio = std::exp(mean(parent, suspect));
    if (has_it_all) {
      found.result = suspect == parent + 1 ? Bisection::Result::culprit : Bisection::Result::among_broken;
      found.good = parent;
      found.bad = suspect;
      return found;
    }
    constexpr double kHardlyAny = 0.15;
    found.result = Bisection::Result::spread;
    found.good = narrow(0, suspect, kHardlyAny * loss).first;
    found.bad = narrow(parent, last_, (1 - kHardlyAny) * loss).second;
    if (found.bad == found.good + 1) found.result = Bisection::Result::culprit;
    return found;
  }

 private:
  using Key = std::pair<std::size_t, std::size_t>;

  bool add_pair(std::size_t base, std::size_t candidate) {
    const std::optional<double> change = measure_(base, candidate);
    if (change) changes_[{base, candidate}].push_back(*change);
    return change.has_value();
  }

  [[nodiscard]] std::size_t count(std::size_t base, std::size_t candidate) const {
    const auto found = changes_.find({base, candidate});
    return found == changes_.end() ? 0 : found->second.size();
  }

  [[nodiscard]] double mean(std::size_t base, std::size_t candidate) const {
    return count(base, candidate) == 0 ? 0 : difference_of(changes_.at({base, candidate}), {}).mean;
  }

  // All commits share one noise, so the later ones need fewer pairs.
  [[nodiscard]] Difference difference(std::size_t base, std::size_t candidate) const {
    double squares = 0;
    std::size_t degrees = 0;
    for (const auto& [commits, changes] : changes_) {
      const Difference found = difference_of(changes, {});
      squares += found.deviation * found.deviation * static_cast<double>(found.runs - found.outliers - 1);
      degrees += found.runs - found.outliers - 1;
    }
    Difference own = difference_of(changes_.at({base, candidate}), {});
    own.deviation = std::sqrt(squares / static_cast<double>(degrees));
    own.more_degrees_of_freedom = degrees - (own.runs - own.outliers - 1);
    return own;
  }

  // Measures from look to look, until `is_settled` or the last. False if the candidate is broken.
  bool measure_until(std::size_t base, std::size_t candidate,
                     const std::function<bool(const Difference&)>& is_settled) {
    for (std::size_t pairs = count(base, candidate); pairs < kLooks.back(); ++pairs) {
      if (std::ranges::binary_search(kLooks, pairs) && is_settled(difference(base, candidate))) break;
      if (!add_pair(base, candidate)) return false;
    }
    return true;
  }

  // Until the loss is known to a third, since half of it is what every later step is held against.
  bool confirm_the_ends() {
    constexpr double kLeastLoss = 0.003;
    const auto test_of = [](const Difference& loss) {
      return test(loss, {kLeastLoss, HUGE_VAL, std::log1p(kObviousSlowdown)}, {});
    };
    const auto is_settled = [&](const Difference& loss) {
      const TestResult result = test_of(loss);
      return result.kind == TestResult::Kind::worse ? loss.mean > 3 * result.half_width
                                                    : result.need == Need::none;
    };
    return measure_until(0, last_, is_settled) &&
           test_of(difference(0, last_)).kind == TestResult::Kind::worse;
  }

  // It measures more while the interval holds the level. Nothing if the candidate is broken.
  std::optional<bool> is_above(std::size_t base, std::size_t candidate, double level) {
    const auto is_settled = [&](const Difference& loss) {
      return std::abs(loss.mean - level) > half_width(loss, {});
    };
    return measure_until(base, candidate, is_settled) ? std::optional{mean(base, candidate) > level}
                                                      : std::nullopt;
  }

  // The two nearest commits that build, between which the loss passes `level`.
  Key narrow(std::size_t below, std::size_t above, double level) {
    for (;;) {
      std::vector<std::size_t> candidates;
      for (std::size_t commit = below + 1; commit < above; ++commit) {
        if (!broken_.contains(commit)) candidates.push_back(commit);
      }
      if (candidates.empty()) return {below, above};
      const std::size_t middle = candidates[candidates.size() / 2];
      const std::optional<bool> is_slow = is_above(0, middle, level);
      if (!is_slow) {
        broken_.insert(middle);
      } else {
        (*is_slow ? above : below) = middle;
      }
    }
  }

  // Where to look for a step: the loss passes `level` between two commits.
  struct Stretch {
    std::size_t from;
    std::size_t to;
    double level;
  };

  // The step that is still there at the bad commit. One that was won back leaves a later one to blame.
  Key find_lasting_step(double loss) {
    for (Stretch stretch{0, last_, loss / 2};;) {
      const auto [parent, suspect] = narrow(stretch.from, stretch.to, stretch.level);
      if (!is_above(parent, suspect, kMostOfIt * loss) && suspect != stretch.to) {
        broken_.insert(suspect);
        continue;
      }
      const std::optional<Stretch> later = stretch_after_undoing(parent, suspect, loss);
      if (!later) return {parent, suspect};
      stretch = *later;
    }
  }

  // Nothing if the step from `parent` to `suspect` lasts.
  std::optional<Stretch> stretch_after_undoing(std::size_t parent, std::size_t suspect, double loss) {
    const std::set<std::string> files = changed_files_(parent, suspect);
    const auto shares_a_file = [&](std::size_t from, std::size_t to) {
      return std::ranges::any_of(changed_files_(from, to),
                                 [&](const std::string& file) { return files.contains(file); });
    };
    // A revert edits the same files, so the time is taken after each commit that does.
    std::size_t last_edit = 0;
    for (std::size_t commit = last_; commit > suspect; --commit) {
      if (!shares_a_file(commit - 1, commit)) continue;
      last_edit = std::max(last_edit, commit);
      if (const std::size_t fast = fast_commit_from(commit, loss / 2); fast != 0)
        return Stretch{fast, last_, loss / 2};
    }
    // Its files are as they were, yet no commit was fast: another step came on top of it before the revert.
    if (last_edit > suspect + 1 && !shares_a_file(parent, last_)) {
      const double level = mean(0, parent) + mean(parent, suspect) + loss / 2;
      if (is_above(0, last_edit - 1, level) == true) return Stretch{suspect, last_edit - 1, level};
    }
    // A step far larger than the loss has been won back somehow, perhaps in other files.
    constexpr double kFarLarger = 1.5;
    if (mean(parent, suspect) > kFarLarger * loss && is_above(parent, suspect, kFarLarger * loss) == true) {
      if (const std::size_t fast = fast_commit_after(suspect, loss / 2); fast != 0)
        return Stretch{fast, last_, loss / 2};
    }
    return std::nullopt;
  }

  // The first commit from this one on that builds, if it is fast; or 0.
  std::size_t fast_commit_from(std::size_t commit, double level) {
    for (; commit < last_; ++commit) {
      const std::optional<bool> is_slow =
          broken_.contains(commit) ? std::nullopt : is_above(0, commit, level);
      if (is_slow) return *is_slow ? 0 : commit;
      broken_.insert(commit);
    }
    return 0;
  }

  // The latest of a few that are evenly spaced, or 0.
  std::size_t fast_commit_after(std::size_t commit, double level) {
    constexpr std::size_t kMostTries = 8;
    const std::size_t stride = (last_ - commit) / kMostTries + 1;
    for (std::size_t candidate = last_; candidate > commit + stride;) {
      candidate -= stride;
      if (!broken_.contains(candidate) && is_above(0, candidate, level) == false) return candidate;
    }
    return 0;
  }

  std::size_t last_;
  const PairOfCommits& measure_;
  const ChangedFiles& changed_files_;
  std::map<Key, std::vector<double>> changes_;
  std::set<std::size_t> broken_;
};

}  // namespace

Bisection bisect(std::size_t last, const PairOfCommits& measure, const ChangedFiles& changed_files) {
  return Bisector{last, measure, changed_files}.run();
}

}  // namespace kg::gate
