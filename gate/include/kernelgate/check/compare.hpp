// Compares an array with a reference, element by element, under a declared kind of agreement.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kernelgate/check/check.hpp"
#include "kernelgate/check/element.hpp"

namespace kg {

// The same bits as the reference rounded to the element type. +0 and -0 differ.
struct Bitwise {};
// At most `count` representable values from the rounded reference.
struct Ulps {
  std::uint64_t count;
};
// |actual - reference| <= absolute + relative * |reference|. For each part of a complex reference, the last
// is its modulus.
struct Near {
  double absolute;
  double relative = 0;
};
// The error of a sum in which no term passes through more than `roundings` roundings: its length if it is
// added in order, its depth if it is a tree. The reference returns {sum, sum of the terms' magnitudes}.
struct SumBound {
  std::size_t roundings;
  double roundoff = 0x1p-24;  // of the accumulator; this is float's
};
// |actual - reference| <= factor * scale, for a bound derived by hand. The reference returns {value, scale}.
struct Scaled {
  double factor;
};
// ||actual - reference|| <= limit * ||reference||, in the 2-norm of the whole array. Any NaN, stray infinity
// or unwritten element still fails.
struct RelativeL2 {
  double limit;
};
using Tolerance = std::variant<Bitwise, Ulps, Near, SumBound, Scaled, RelativeL2>;

// What a reference function returns under SumBound and Scaled.
struct Reference {
  double value;
  double scale;

  // For SumBound: adds one term of the sum.
  void add(double term) {
    value += term;
    scale += term < 0 ? -term : term;
  }
};

inline constexpr std::size_t kEveryElement = std::numeric_limits<std::size_t>::max();

// Every element in a test, and `benchmark_samples` in a benchmark.
inline constexpr std::size_t kDefaultSamples = kEveryElement - 1;

struct CompareOptions {
  // Larger arrays are sampled: runs of elements at places that differ from process to process, both ends, and
  // the places where 32-bit indices wrap.
  std::size_t samples = kDefaultSamples;
  // Lets a NaN pass where the reference is NaN too.
  bool allow_nan = false;
  std::size_t benchmark_samples = std::size_t{1} << 22U;
};

struct Window {
  std::size_t first;
  std::size_t count;
};

// For a check written by hand: which of `count` things to look at, by the rule of kg::compare. If those are
// not all, it says so under `name`.
std::vector<Window> sample_of(const std::string& name, std::size_t count, const CompareOptions& options = {});

namespace detail {

std::size_t samples_to_take(const CompareOptions& options);

struct Expected {
  double value = 0;
  std::optional<double> scale;
  std::optional<std::uint64_t> bits;  // when the reference gave the element itself
  double other_part = 0;              // of a complex reference
  bool padding = false;               // of a struct, which may hold anything
};
// Fills in what each lane of an element should hold.
using ReferenceFunction = std::function<void(std::size_t index, Expected* lanes)>;

// An array on the host or on the device.
struct Array {
  std::string name;
  ElementType type;
  std::size_t count = 0;
  std::size_t columns = 0;
  std::function<void(std::size_t first, std::size_t count, void* destination)> read;
  bool complex_reference = false;
  std::optional<std::uint64_t> poison;    // what a lane holds until it is written
  std::vector<std::size_t> must_include;  // indices that sampling may not miss
  const void* buffer = nullptr;           // of the kit, if it lies in one
};

Check compare_array(const Array& array, const ReferenceFunction& reference, const Tolerance& tolerance,
                    const CompareOptions& options);

Array host_array(std::string name, ElementType type, const void* data, std::size_t count);

// The part of each element that starts `offset` bytes into it.
Array member_array(const Array& whole, ElementType type, std::size_t offset);

// It fills in `lane`, which is several times quicker than returning one.
template <class T, class Value>
void expect_lane(const Value& value, Expected& lane) {
  if constexpr (std::is_same_v<Value, Reference>) {
    lane.value = value.value;
    lane.scale = value.scale;
  } else if constexpr (std::is_same_v<Value, T>) {
    lane.value = decode(element_type<T>(), to_bits(value));
    lane.bits = to_bits(value);
  } else if constexpr (std::is_integral_v<Value> && std::is_integral_v<T>) {
    // A double cannot carry every 64-bit integer, so keep the bits of a value that fits.
    const auto narrowed = static_cast<T>(value);
    lane.value = static_cast<double>(value);
    lane.bits = to_bits(narrowed);
    if (static_cast<double>(narrowed) != lane.value) lane.bits.reset();
  } else if constexpr (std::is_same_v<Value, double>) {
    lane.value = value;
  } else {
    static_assert(kIsNumber<Value>, "the reference of a number is a number or a kg::Reference");
    lane.value = decode(element_type<Value>(), to_bits(value));
  }
}

template <class T>
std::array<std::uint8_t, sizeof(T)> bytes_of(const T& value) {
  std::array<std::uint8_t, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), &value, sizeof(T));
  return bytes;
}

// The bits of each byte that belong to a member. Where the compiler cannot tell, all do.
template <class T>
std::array<std::uint8_t, sizeof(T)> member_bits(T sample) {
  std::memset(static_cast<void*>(&sample), 0xFF, sizeof(T));
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
  __builtin_clear_padding(&sample);
#endif
  return bytes_of(sample);
}

template <class T, class Value>
void expect_lanes(const Value& value, Expected* lanes) {
  constexpr ElementType kType = element_type<T>();
  if constexpr (kType.form == ElementType::Form::number) {
    expect_lane<T>(value, *lanes);
  } else if constexpr (kType.form == ElementType::Form::opaque) {
    static_assert(std::is_same_v<Value, T>, "the reference of a struct is a struct of the same type");
    static const auto members = member_bits(value);
    const auto bytes = bytes_of(value);
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      expect_lane<std::uint8_t>(bytes[i], lanes[i]);
      lanes[i].padding = members[i] == 0;
    }
  } else {
    std::array<LaneOf<Value>, kType.lanes> parts{};
    static_assert(sizeof parts == sizeof value, "the reference must have as many lanes as the element");
    std::memcpy(static_cast<void*>(parts.data()), &value, sizeof value);
    for (std::size_t i = 0; i < parts.size(); ++i) expect_lane<LaneOf<T>>(parts[i], lanes[i]);
  }
}

// `reference` is a function of the index, or a container as long as the array.
template <class T, class Source>
Check compare_typed(Array array, const Source& reference, const Tolerance& tolerance,
                    const CompareOptions& options) {
  if constexpr (std::is_invocable_v<const Source&, std::size_t>) {
    array.complex_reference = kHas<FilledByTwoParts, std::decay_t<decltype(reference(std::size_t{}))>>;
    return compare_array(
        array, [&](std::size_t i, Expected* lanes) { expect_lanes<T>(reference(i), lanes); }, tolerance,
        options);
  } else {
    if (reference.size() != array.count) {
      return Check::fail(Fault::wrong_value, array.name + " has " + std::to_string(array.count) +
                                                 " elements, and its reference " +
                                                 std::to_string(reference.size()));
    }
    return compare_typed<T>(
        std::move(array), [&](std::size_t i) { return reference[i]; }, tolerance, options);
  }
}

}  // namespace detail

// Compares host data. A reference function is called from several threads at once.
template <class T, class Source>
Check compare(const T* actual, std::size_t count, const Source& reference, const Tolerance& tolerance,
              const CompareOptions& options = {}) {
  return detail::compare_typed<T>(detail::host_array("the result", element_type<T>(), actual, count),
                                  reference, tolerance, options);
}

template <class T, class Source>
Check compare(const std::vector<T>& actual, const Source& reference, const Tolerance& tolerance,
              const CompareOptions& options = {}) {
  return compare(actual.data(), actual.size(), reference, tolerance, options);
}

}  // namespace kg
