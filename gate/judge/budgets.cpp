#include "judge/budgets.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "judge/ratios.hpp"
#include "model/counts.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

constexpr const char* kPeakMemory = "peak_device_bytes";

bool differ(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end();
}

Reason why_it_lacks(const Measured& measured, const std::string& counter) {
  if (measured.status == RunStatus::unmeasured) return {Why::quotation, measured.message};
  if (measured.why_untraced) return *measured.why_untraced;
  if (measured.identity.is_traced() && counter == kPeakMemory) return Why::memory_not_counted;
  std::vector<std::string> others;
  for (const auto& [name, value] : measured.counters) {
    if (name != counter) others.push_back(name);
  }
  return others.empty() ? Reason{Why::no_counters, counter} : Reason{Why::counter_lacking, counter, others};
}

// One budget of one benchmark.
class Counter {
 public:
  Counter(const Assessment& assessment, const CounterBudget& budget, const std::string& name)
      : assessment_(assessment),
        budget_(budget),
        name_(name),
        now_(assessment.measured().at(name)),
        limits_(assessment.limits(name)),
        sign_(budget.lower_is_better ? 1 : -1),
        values_(readings(assessment.sample().runs, reading())) {
    const Entry* entry = assessment.other_hardware() ? nullptr : assessment.entry(name);
    if (entry != nullptr) before_ = &entry->measured;
  }

  Assessed<BudgetRow> assess() {
    row_.name = budget_.name_for(name_);
    row_.benchmark = name_;
    row_.counter = budget_.counter;
    row_.lower_is_better = budget_.lower_is_better;
    row_.is_relative = !budget_.limit;
    row_.place = budget_.scope.place;
    row_.bound = budget_.limit;
    row_.against = assessment_.terms().reference;
    if (!is_reported()) {
      const bool is_skipped = now_.status == RunStatus::skipped && !now_.identity.is_traced();
      row_.status = is_skipped ? RuleStatus::skipped : RuleStatus::undecided;
      row_.reasons = {is_skipped ? Why::benchmark_skipped : why_it_lacks(now_, budget_.counter)};
      return row_;
    }
    row_.is_a_count = is_a_count(budget_, values_);
    row_.value = difference(values_).mean;
    if (before_ != nullptr) row_.reference = value_in(*before_, budget_);
    if (budget_.limit) {
      hold_to_limit(*budget_.limit);
    } else if (row_.reference) {
      hold_to_reference(*row_.reference);
    } else {
      note_lack_of_reference();
    }
    return row_;
  }

 private:
  [[nodiscard]] const Design& design() const { return assessment_.terms().design; }

  [[nodiscard]] Reading reading() const {
    return [this](const Run& run) {
      const auto found = run.benchmarks.find(name_);
      return found == run.benchmarks.end() ? std::nullopt : value_in(found->second, budget_);
    };
  }

  // A program that times itself has its counts from separate, traced processes, which are made only on
  // demand.
  [[nodiscard]] bool is_counted_apart() const {
    return is_traced_count(budget_.counter) && !now_.identity.is_traced();
  }

  [[nodiscard]] bool is_reported() const {
    const auto has_the_benchmark = [&](const Run& run) { return run.benchmarks.contains(name_); };
    return !values_.empty() && now_.status != RunStatus::unmeasured &&
           (is_counted_apart() ||
            std::cmp_equal(values_.size(),
                           std::ranges::count_if(assessment_.sample().runs, has_the_benchmark)));
  }

  // A disturbed process cannot explain a count, so none is left out as an outlier.
  [[nodiscard]] Difference difference(const std::vector<double>& values) const {
    return row_.is_a_count ? difference_of_all(values) : difference_of(values, design());
  }

  [[nodiscard]] std::vector<double> excesses_over(double bound, std::vector<double> excesses) const {
    for (double& value : excesses) value = excess(budget_, value, bound);
    return excesses;
  }

  [[nodiscard]] TestResult put_to_the_test(const std::vector<double>& excesses, const Threshold& threshold,
                                           std::size_t reference_runs = 0) const {
    Difference found = difference(excesses);
    found.reference_runs = reference_runs;
    TestResult result = test(found, threshold, design());
    // A count that no process has exceeded needs no interval, which for whole numbers would mislead.
    if (row_.is_a_count && std::ranges::max(excesses) <= threshold.tolerance) {
      result.kind = TestResult::Kind::within;
      if (is_counted_apart() || excesses.size() >= kLooks.front()) result.need = Need::none;
    }
    return result;
  }

  // As a time is tested: with a tolerance, and with no verdict only if much could hide.
  [[nodiscard]] std::pair<TestResult, double> test_against(double reference) const {
    const bool is_paired = assessment_.is_paired();
    std::vector<double> excesses = paired_differences(assessment_.sample(), reading());
    for (double& change : excesses) change = excess(budget_, reference + change, reference);
    if (excesses.empty()) excesses = excesses_over(reference, values_);
    const bool reference_varies = is_paired ? differ(readings(assessment_.sample().partners, reading()))
                                            : before_->counters.contains(most_of(budget_.counter));
    const double tolerance =
        tolerance_of(budget_, reference, row_.is_a_count && is_a_count(budget_, {reference}),
                     differ(values_) || reference_varies, limits_);
    const double size = std::abs(reference);
    const Threshold threshold{tolerance, std::max(limits_.must_see * size, 2 * tolerance),
                              std::max(kObviousSlowdown * size, 2 * tolerance)};
    return {put_to_the_test(excesses, threshold, is_paired ? 0 : before_->runs_us.size()), tolerance};
  }

  void take(const TestResult& result, double zero) {
    row_.status = status_of_limit(result);
    row_.need = result.need;
    if (row_.status != RuleStatus::undecided) return;
    const auto [low, high] = std::minmax({zero + sign_ * result.low, zero + sign_ * result.high});
    row_.add(Why::counter_undecided, Amount{budget_.counter, low}, Amount{budget_.counter, high});
  }

  void hold_to_limit(double limit) {
    take(put_to_the_test(excesses_over(limit, values_), {.obvious = kObviousSlowdown * std::abs(limit)}),
         limit);
    const std::vector<double> others = readings(assessment_.sample().partners, reading());
    if (row_.status == RuleStatus::holds || others.empty() || !row_.reference ||
        !is_surely_beyond(difference(excesses_over(limit, others)), design()))
      return;
    const auto [result, tolerance] = test_against(*row_.reference);
    row_.change_from_broken_base = without_benefit_of_noise(
        result, excess(budget_, difference(values_).mean, difference(others).mean), tolerance);
  }

  void hold_to_reference(double reference) {
    const auto [result, tolerance] = test_against(reference);
    row_.bound = reference + sign_ * tolerance;
    take(result, reference);
  }

  void note_lack_of_reference() {
    row_.status = RuleStatus::reported;
    if (before_ == nullptr || before_->status == RunStatus::skipped) {
      row_.add(Why::no_reference_yet);
    } else if (!assessment_.is_paired()) {
      row_.status = RuleStatus::missing;
      row_.add(Why::counter_not_recorded);
    } else if (before_->status == RunStatus::timed && !before_->why_untraced) {
      row_.add(Why::counter_new_since_the_base);
    } else {
      row_.status = RuleStatus::missing;
      row_.add(Why::in_the_base,
               before_->why_untraced ? Reasons{*before_->why_untraced} : quoting(before_->message));
    }
  }

  const Assessment& assessment_;
  const CounterBudget& budget_;
  const std::string& name_;
  const Measured& now_;
  const Measured* before_ = nullptr;
  Limits limits_;
  double sign_;
  std::vector<double> values_;
  Assessed<BudgetRow> row_;
};

}  // namespace

Assessed<BudgetRow> assess_budget(const Assessment& assessment, const CounterBudget& budget,
                                  const std::string& name) {
  return Counter{assessment, budget, name}.assess();
}

std::optional<double> value_in(const Measured& measured, const CounterBudget& budget) {
  if (!measured.counters.contains(budget.counter)) return std::nullopt;
  // A limit holds for each pass through a range, and not only on average.
  const std::string highest = most_of(budget.counter);
  const bool wants_highest = budget.limit && budget.lower_is_better && is_traced_count(budget.counter);
  return measured.counters.at(wants_highest && measured.counters.contains(highest) ? highest
                                                                                   : budget.counter);
}

double excess(const CounterBudget& budget, double value, double bound) {
  const double over = budget.lower_is_better ? value - bound : bound - value;
  // A mean of counts may differ in its last bit.
  return std::abs(over) <= 1e-12 * std::abs(bound) ? 0 : over;
}

bool is_a_count(const CounterBudget& budget, const std::vector<double>& values) {
  return is_traced_count(budget.counter) ||
         std::ranges::all_of(values, [](double value) { return value == std::round(value); });
}

double tolerance_of(const CounterBudget& budget, double reference, bool is_count, bool varies,
                    const Limits& limits) {
  const double size = std::abs(reference);
  if (budget.tolerance) return *budget.tolerance * size;
  // Device memory is handed out in multiples of 256 bytes, so less than that costs nothing.
  const double floor = budget.counter == kPeakMemory ? 255 : 0;
  if (is_count && !varies) return floor;
  // However many launches or waits there are, one more is too many.
  const bool counts_events = is_traced_count(budget.counter) && !is_in_bytes(budget.counter);
  return counts_events ? std::min(limits.tolerance * size, 0.5) : std::max(limits.tolerance * size, floor);
}

}  // namespace kg::gate
