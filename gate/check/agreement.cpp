#include "check/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "check/numbers.hpp"

namespace kg::detail {
namespace {

constexpr Agreement kAgrees{true, 0, 0};
constexpr Agreement kIncomparable{false, HUGE_VAL, 0};

bool is_usable(double limit) {
  return std::isfinite(limit) && limit >= 0;
}

double scale_of(const Expected& expected) {
  if (!expected.scale) {
    throw std::invalid_argument(
        "kg::SumBound and kg::Scaled need a reference that returns kg::Reference{value, scale}");
  }
  return *expected.scale;
}

double allowed_error(ElementType type, const Expected& expected, const Tolerance& tolerance) {
  const double magnitude = std::abs(expected.value);
  if (const auto* near = std::get_if<Near>(&tolerance))
    return near->absolute +
           near->relative *
               (expected.other_part == 0 ? magnitude : std::hypot(magnitude, expected.other_part));
  if (const auto* scaled = std::get_if<Scaled>(&tolerance)) return scaled->factor * scale_of(expected);
  // The classic bound n*u / (1 - n*u) on n roundings, and then one rounding to the element type.
  const auto& sum = std::get<SumBound>(tolerance);
  const double growth = static_cast<double>(sum.roundings) * sum.roundoff;
  const double summing = growth / (1 - growth) * scale_of(expected);
  const double subnormal_rounding = is_integer(type) ? 0 : decode(type, 1) / 2;
  return summing + std::max(unit_roundoff(type) * (magnitude + summing), subnormal_rounding);
}

// What the relative part of a tolerance allows at the least normal number. Capped, because the factor of
// kg::Scaled may be 1, and a flushed subnormal must still fail.
double underflow_error(ElementType type, const Tolerance& tolerance) {
  double relative = 0;
  if (const auto* near = std::get_if<Near>(&tolerance)) relative = near->relative;
  if (const auto* scaled = std::get_if<Scaled>(&tolerance)) relative = scaled->factor;
  if (const auto* norm = std::get_if<RelativeL2>(&tolerance)) relative = norm->limit;
  if (const auto* sum = std::get_if<SumBound>(&tolerance)) {
    relative = static_cast<double>(sum->roundings) * sum->roundoff;
  }
  return std::min(relative, 0x1p-4) * least_normal(type);
}

Agreement agreement_at_range_ends(ElementType type, std::uint64_t actual, const Expected& expected,
                                  const Tolerance& tolerance) {
  const double allowed = allowed_error(type, expected, tolerance) + underflow_error(type, tolerance);
  const double value = decode(type, actual);
  // An infinity stands for every number beyond the largest.
  const double error = std::isinf(value) ? largest_finite(type) - std::copysign(1.0, value) * expected.value
                                         : std::abs(value - expected.value);
  if (!is_usable(allowed) || !std::isfinite(error)) return kIncomparable;
  if (error <= allowed) return kAgrees;
  return std::isinf(value) ? kIncomparable : Agreement{false, error, allowed};
}

}  // namespace

void validate(ElementType type, const Tolerance& tolerance) {
  if (type.form == ElementType::Form::opaque && !std::holds_alternative<Bitwise>(tolerance)) {
    throw std::invalid_argument(
        "a whole struct can only be compared with kg::Bitwise; compare a member, as in kg::compare(out, "
        "&Struct::member, ...), or declare its lanes with kg::MadeOf");
  }
  bool usable = true;
  if (const auto* near = std::get_if<Near>(&tolerance)) {
    usable = is_usable(near->absolute) && is_usable(near->relative);
  }
  if (const auto* scaled = std::get_if<Scaled>(&tolerance)) usable = is_usable(scaled->factor);
  if (const auto* sum = std::get_if<SumBound>(&tolerance)) {
    usable = is_usable(sum->roundoff);
    if (static_cast<double>(sum->roundings) * sum->roundoff >= 0.5) {
      throw std::invalid_argument(
          fmt::format("a bound on {} roundings is as large as the sum itself and would pass anything; "
                      "give the depth of the summation, not its length",
                      sum->roundings));
    }
  }
  if (const auto* norm = std::get_if<RelativeL2>(&tolerance)) {
    usable = is_usable(norm->limit);
    if (norm->limit >= 1)
      throw std::invalid_argument("a relative error of 1 or more would pass a result of zeros");
  }
  if (!usable) {
    throw std::invalid_argument("a tolerance must be finite and not negative: " + describe(tolerance));
  }
}

bool counts_steps(const Tolerance& tolerance) {
  return std::holds_alternative<Bitwise>(tolerance) || std::holds_alternative<Ulps>(tolerance);
}

Agreement agreement(ElementType type, std::uint64_t actual, const Expected& expected,
                    const Tolerance& tolerance, Leniency leniency) {
  const bool by_steps = counts_steps(tolerance);
  std::uint64_t wanted = 0;
  if (expected.bits) {
    wanted = *expected.bits;
  } else if (!is_integer(type)) {
    wanted = encode(type, expected.value);
  } else if (by_steps) {
    const double whole = std::nearbyint(expected.value);
    if (!fits_integer(type, whole)) return kIncomparable;
    wanted = encode(type, whole);
  }

  if (is_nan(type, actual) || is_nan(type, wanted)) {
    return leniency.nan && is_nan(type, actual) && is_nan(type, wanted) ? kAgrees : kIncomparable;
  }
  // A reference beyond the range of FP8 saturates.
  if (is_fp8(type) && actual == wanted) return kAgrees;
  if (std::holds_alternative<RelativeL2>(tolerance)) {
    if (is_infinite(type, actual) || std::isinf(expected.value))
      return actual == wanted ? kAgrees : kIncomparable;
    const double excused = leniency.range_ends && !is_integer(type) ? underflow_error(type, tolerance) : 0;
    const double error = std::max(std::abs(decode(type, actual) - expected.value) - excused, 0.0);
    return std::isfinite(error) ? Agreement{true, error, 0} : kIncomparable;
  }
  if (leniency.range_ends && !by_steps && !is_integer(type)) {
    return actual == wanted ? kAgrees : agreement_at_range_ends(type, actual, expected, tolerance);
  }
  if (is_infinite(type, actual) || is_infinite(type, wanted)) {
    return actual == wanted ? kAgrees : kIncomparable;
  }

  if (by_steps) {
    if (actual == wanted) return kAgrees;
    const std::uint64_t steps = steps_between(type, actual, wanted);
    const auto* ulps = std::get_if<Ulps>(&tolerance);
    if (ulps == nullptr) return {false, static_cast<double>(steps), 0};
    return {steps <= ulps->count, static_cast<double>(steps), static_cast<double>(ulps->count)};
  }
  const double error = is_integer(type) && expected.bits
                           ? static_cast<double>(steps_between(type, actual, wanted))
                           : std::abs(decode(type, actual) - expected.value);
  const double allowed = allowed_error(type, expected, tolerance);
  if (!is_usable(allowed) || !is_usable(error)) return kIncomparable;
  return {error <= allowed, error, allowed};
}

std::string describe(const Tolerance& tolerance) {
  if (const auto* ulps = std::get_if<Ulps>(&tolerance)) return fmt::format("within {} ULP", ulps->count);
  if (const auto* near = std::get_if<Near>(&tolerance)) {
    return fmt::format("within {:g} + {:g} * |reference|", near->absolute, near->relative);
  }
  if (const auto* sum = std::get_if<SumBound>(&tolerance)) {
    return fmt::format("within the error of {} roundings", sum->roundings);
  }
  if (const auto* scaled = std::get_if<Scaled>(&tolerance)) {
    return fmt::format("within {:g} * scale", scaled->factor);
  }
  if (const auto* norm = std::get_if<RelativeL2>(&tolerance)) {
    return fmt::format("within a relative L2 error of {:g}", norm->limit);
  }
  return "bitwise";
}

}  // namespace kg::detail
