// The element types that the kit knows. Elements travel as bit patterns and are interpreted inside the
// library, so a test built with fast-math cannot optimise a NaN away.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's own names
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace kg {

struct ElementType {
  enum class Kind : std::uint8_t { floating, bfloat, signed_integer, unsigned_integer };
  Kind kind;
  unsigned bytes;
};

template <class T>
constexpr ElementType element_type() {
  using Kind = ElementType::Kind;
  static_assert(sizeof(T) <= 8, "elements are numbers of at most 8 bytes");
  if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return {Kind::bfloat, 2};
  } else if constexpr (std::is_same_v<T, __half> || std::is_floating_point_v<T>) {
    return {Kind::floating, sizeof(T)};
  } else {
    static_assert(std::is_integral_v<T>, "elements are float, double, __half, __nv_bfloat16 or integers");
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
  }
}

template <class T>
std::uint64_t to_bits(const T& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
T from_bits(std::uint64_t bits) {
  T value{};
  std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

// The number that `bits` stand for.
double decode(ElementType type, std::uint64_t bits);

// Half the gap between 1 and the next value: the largest relative error of one rounding.
double unit_roundoff(ElementType type);

template <class T>
double unit_roundoff() {
  return unit_roundoff(element_type<T>());
}

}  // namespace kg
