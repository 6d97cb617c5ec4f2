// Whether one number agrees with its reference.
#pragma once

#include <cstdint>
#include <string>

#include "kernelgate/check/compare.hpp"

namespace kg::detail {

struct Agreement {
  bool ok;
  double error;    // in the tolerance's own unit; infinite for a NaN or a stray infinity
  double allowed;  // likewise
};

// Throws std::invalid_argument for a tolerance that nothing, or everything, would pass.
void validate(ElementType type, const Tolerance& tolerance);

struct Leniency {
  bool nan = false;  // a NaN passes where the reference is NaN too
  // For swept values. A relative bound stops shrinking at the least normal number, as rounding errors do, and
  // a result may overflow where its bound reaches past the largest number.
  bool range_ends = false;
};

// Under kg::RelativeL2 any finite error is ok, and the caller adds them up.
Agreement agreement(ElementType type, std::uint64_t actual, const Expected& expected,
                    const Tolerance& tolerance, Leniency leniency);

// Whether it is kg::Bitwise or kg::Ulps.
bool counts_steps(const Tolerance& tolerance);

std::string describe(const Tolerance& tolerance);

}  // namespace kg::detail
