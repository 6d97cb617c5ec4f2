#include "check/mismatches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "check/numbers.hpp"
#include "check/sampling.hpp"

namespace kg::detail {
namespace {

double severity(const Mismatch& mismatch) {
  const Agreement& agreement = mismatch.agreement;
  return agreement.allowed > 0 ? agreement.error / agreement.allowed : agreement.error;
}

std::string describe_lane(ElementType type, unsigned lane) {
  using Form = ElementType::Form;
  if (type.form == Form::number) return "";
  if (type.form == Form::complex) return lane == 0 ? ", real part," : ", imaginary part,";
  return fmt::format(", {} {},", type.form == Form::opaque ? "byte" : "lane", lane);
}

std::string describe_element(const Mismatch& mismatch, const Array& array) {
  std::string text = fmt::format("[{}]", mismatch.index);
  if (array.columns != 0) {
    text +=
        fmt::format(" (row {}, column {})", mismatch.index / array.columns, mismatch.index % array.columns);
  }
  text += describe_lane(array.type, mismatch.lane);
  const Expected& expected = mismatch.expected;
  text += fmt::format(
      " is {}, expected {}",
      mismatch.actual == array.poison ? "unwritten" : format_element(array.type, mismatch.actual),
      expected.bits ? format_element(array.type, *expected.bits) : fmt::format("{}", expected.value));
  if (std::isfinite(mismatch.agreement.error) && mismatch.actual != array.poison) {
    text +=
        fmt::format(" (off by {:.3g}, allowed {:.3g})", mismatch.agreement.error, mismatch.agreement.allowed);
  }
  return text;
}

std::string describe_place(const Mismatches& found, const Array& array) {
  const std::size_t first = found.first.index;
  const bool contiguous = found.last - first + 1 == found.wrong;
  if (found.wrong == found.checked) return "every element";
  if (array.columns != 0 && found.wrong > 1) {
    if (first / array.columns == found.last / array.columns) {
      return fmt::format("only row {}", first / array.columns);
    }
    if (found.stride % array.columns == 0) return fmt::format("only column {}", first % array.columns);
  }
  if (contiguous && found.last == array.count - 1) {
    return fmt::format("only the tail, the last {}", found.wrong);
  }
  if (contiguous && first == 0) return fmt::format("only the head, the first {}", found.wrong);
  if (found.wrong == 1) return "one element";
  if (contiguous) return fmt::format("one run, from {} to {}", first, found.last);
  if (found.stride > 1 && found.wrong > 2) return fmt::format("only at steps of {}", found.stride);
  return fmt::format("between {} and {}", first, found.last);
}

Check report_norms(const Mismatches& found, const Array& array, double limit) {
  const long double error = std::sqrt(found.squared_error);
  const long double reference = std::sqrt(found.squared_reference);
  if (error <= limit * reference) return Check::pass();
  Mismatch furthest = found.furthest;
  furthest.agreement.error = HUGE_VAL;  // no one element has an allowance to show
  const std::string sampled = found.checked < array.count ? fmt::format(" in a sample of {} ({})",
                                                                        found.checked, sample_seed_setting())
                                                          : "";
  return Check::fail(
      Fault::wrong_value,
      fmt::format("{}: the relative L2 error is {:.3g}{}, and at most {:g} is allowed\n  worst: {}",
                  array.name, static_cast<double>(error / reference), sampled, limit,
                  describe_element(furthest, array)));
}

}  // namespace

void Mismatches::add(const Mismatch& mismatch, bool is_unwritten, bool is_nan) {
  merge({.wrong = 1,
         .unwritten = is_unwritten ? 1U : 0U,
         .nans = is_nan && !is_unwritten ? 1U : 0U,
         .last = mismatch.index,
         .first = mismatch,
         .worst = mismatch});
}

void Mismatches::add_to_norms(const Mismatch& lane) {
  squared_error += static_cast<long double>(lane.agreement.error) * lane.agreement.error;
  squared_reference += static_cast<long double>(lane.expected.value) * lane.expected.value;
  if (lane.agreement.error > furthest.agreement.error) furthest = lane;
}

void Mismatches::merge(const Mismatches& later) {
  squared_error += later.squared_error;
  squared_reference += later.squared_reference;
  if (later.furthest.agreement.error > furthest.agreement.error) furthest = later.furthest;
  checked += later.checked;
  largest = std::max(largest, later.largest);
  if (later.wrong == 0) return;
  if (wrong == 0) first = later.first;
  if (wrong == 0 || severity(later.worst) > severity(worst)) worst = later.worst;
  stride = std::gcd(std::gcd(stride, later.stride), later.first.index - first.index);
  last = later.last;
  wrong += later.wrong;
  unwritten += later.unwritten;
  nans += later.nans;
}

Check report(const Mismatches& mismatches, const Array& array, const Tolerance& tolerance) {
  if (mismatches.wrong == 0) {
    const auto* norm = std::get_if<RelativeL2>(&tolerance);
    return norm == nullptr ? Check::pass() : report_norms(mismatches, array, norm->limit);
  }
  std::string pattern = describe_place(mismatches, array);
  if (mismatches.unwritten != 0) pattern += fmt::format("; {} never written", mismatches.unwritten);
  if (mismatches.nans != 0) pattern += fmt::format("; {} NaN", mismatches.nans);
  const std::string sampled = mismatches.checked < array.count
                                  ? fmt::format(" sampled from {} ({})", array.count, sample_seed_setting())
                                  : "";
  return Check::fail(
      mismatches.unwritten == mismatches.wrong ? Fault::never_written : Fault::wrong_value,
      fmt::format("{}: {} of {} elements{} are wrong ({})\n  pattern: {}\n  first: {}\n  worst: {}",
                  array.name, mismatches.wrong, mismatches.checked, sampled, describe(tolerance), pattern,
                  describe_element(mismatches.first, array), describe_element(mismatches.worst, array)));
}

}  // namespace kg::detail
