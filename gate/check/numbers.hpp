// Bit-level arithmetic that the host and the device share, so both generate the very same data.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "kernelgate/check/element.hpp"

namespace kg::detail {

__host__ __device__ inline bool is_integer(ElementType type) {
  return type.kind == ElementType::Kind::signed_integer || type.kind == ElementType::Kind::unsigned_integer;
}

inline bool is_fp8(ElementType type) {
  return !is_integer(type) && type.bytes == 1;
}

__host__ __device__ inline std::uint64_t bit_mask(ElementType type) {
  return ~std::uint64_t{0} >> (64 - 8 * type.bytes);
}

// The finaliser of SplitMix64: consecutive inputs give independent-looking outputs.
__host__ __device__ inline std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31U);
}

__host__ __device__ inline std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  return mix(key + index * 0x9E3779B97F4A7C15ULL);
}

template <class T>
__host__ __device__ std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(T));
  return bits;
}

// Rounds to nearest for a floating type; FP8 saturates, as CUDA's conversions do. An integer type takes a
// whole number within its range.
__host__ __device__ inline std::uint64_t encode(ElementType type, double value) {
  if (is_integer(type)) {
    const auto bits = value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                : static_cast<std::uint64_t>(value);
    return bits & bit_mask(type);
  }
  if (type.bytes == 1) {
    return __nv_cvt_double_to_fp8(value, __NV_SATFINITE,
                                  type.kind == ElementType::Kind::e4m3 ? __NV_E4M3 : __NV_E5M2);
  }
  if (type.kind == ElementType::Kind::bfloat) return bits_of(__double2bfloat16(value));
  if (type.bytes == 2) return bits_of(__double2half(value));
  return type.bytes == 4 ? bits_of(static_cast<float>(value)) : bits_of(value);
}

// What each lane of a range should hold: one constant, or a function of its index.
struct Pattern {
  ElementType type;
  bool random;
  std::uint64_t key;  // the constant's bits, or the generator's key
  double low = 0;
  double high = 0;
  unsigned levels = 0;  // if not 0, only so many evenly spaced values occur
  bool signed_zeros = false;
  std::uint64_t odd_index = ~std::uint64_t{0};  // the one lane that holds `odd_bits` instead
  std::uint64_t odd_bits = 0;

  [[nodiscard]] __host__ __device__ std::uint64_t at(std::uint64_t index) const {
    if (!random) return key;
    if (index == odd_index) return odd_bits;
    const std::uint64_t bits = random_bits(key, index);
    double fraction = static_cast<double>(bits >> 11U) * 0x1p-53;
    if (levels != 0) fraction = floor(fraction * levels) / (levels - 1);
    if (is_integer(type)) return encode(type, fmin(floor(fma(fraction, high - low + 1, low)), high));
    const double value = fma(fraction, high - low, low);
    return encode(type, signed_zeros && value == 0 && (bits & 1U) != 0 ? -value : value);
  }
};

// These are inline because a comparison calls them for each element.

inline std::uint64_t load_lane(ElementType type, const std::byte* lane) {
  const auto load = [lane](auto bits) -> std::uint64_t {
    std::memcpy(&bits, lane, sizeof bits);
    return bits;
  };
  if (type.bytes <= 2) return type.bytes == 1 ? load(std::uint8_t{}) : load(std::uint16_t{});
  return type.bytes == 4 ? load(std::uint32_t{}) : load(std::uint64_t{});
}

inline std::uint64_t sign_bit(ElementType type) {
  return std::uint64_t{1} << (8 * type.bytes - 1);
}

inline unsigned fraction_bits(ElementType type) {
  if (type.bytes >= 4) return type.bytes == 4 ? 23 : 52;
  if (type.bytes == 2) return type.kind == ElementType::Kind::bfloat ? 7 : 10;
  return type.kind == ElementType::Kind::e4m3 ? 3 : 2;
}

inline std::uint64_t magnitude_bits(ElementType type, std::uint64_t bits) {
  return bits & (sign_bit(type) - 1);
}

// The least magnitude that is no finite number. E4M3 has no infinity, and only its very last is a NaN.
inline std::uint64_t first_non_finite(ElementType type) {
  if (type.kind == ElementType::Kind::e4m3) return 0x7F;
  return (sign_bit(type) - 1) >> fraction_bits(type) << fraction_bits(type);
}

inline bool is_finite(ElementType type, std::uint64_t bits) {
  return is_integer(type) || magnitude_bits(type, bits) < first_non_finite(type);
}

inline bool is_infinite(ElementType type, std::uint64_t bits) {
  return !is_finite(type, bits) && type.kind != ElementType::Kind::e4m3 &&
         magnitude_bits(type, bits) == first_non_finite(type);
}

inline bool is_nan(ElementType type, std::uint64_t bits) {
  return !is_finite(type, bits) && !is_infinite(type, bits);
}

// None for a type that has no infinity.
std::optional<std::uint64_t> infinity_of(ElementType type);
// These two are for floating types.
double largest_finite(ElementType type);
double least_normal(ElementType type);
// Whether `value` is a whole number that the integer type holds.
bool fits_integer(ElementType type, double value);
// How many representable values lie from one element to the other.
std::uint64_t steps_between(ElementType type, std::uint64_t left, std::uint64_t right);
std::string type_name(ElementType type);
std::string format_element(ElementType type, std::uint64_t bits);

}  // namespace kg::detail
