// Gathers the wrong elements of one comparison and puts them into words.
#pragma once

#include <cstddef>
#include <cstdint>

#include "check/agreement.hpp"

namespace kg::detail {

struct Mismatch {
  std::size_t index = 0;
  std::uint64_t actual = 0;
  Expected expected;
  Agreement agreement{};
  unsigned lane = 0;
};

struct Mismatches {
  std::size_t checked = 0;
  std::size_t wrong = 0;
  std::size_t unwritten = 0;
  std::size_t nans = 0;
  std::size_t last = 0;
  std::size_t stride = 0;  // the greatest common divisor of the gaps between wrong indices
  double largest = 0;      // the largest finite magnitude in the reference
  Mismatch first;
  Mismatch worst;
  // For kg::RelativeL2. The square of a double may need the wider type.
  long double squared_error = 0;
  long double squared_reference = 0;
  Mismatch furthest;

  void add(const Mismatch& mismatch, bool is_unwritten, bool is_nan);
  void add_to_norms(const Mismatch& lane);
  // `later` covers higher indices.
  void merge(const Mismatches& later);
};

Check report(const Mismatches& mismatches, const Array& array, const Tolerance& tolerance);

}  // namespace kg::detail
