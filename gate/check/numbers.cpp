#include "check/numbers.hpp"

#include <fmt/format.h>

namespace kg {
namespace {

using Kind = ElementType::Kind;

std::int64_t sign_extend(ElementType type, std::uint64_t bits) {
  return static_cast<std::int64_t>((bits ^ detail::sign_bit(type)) - detail::sign_bit(type));
}

// Maps elements to integers of the same order, with both zeros on one point.
std::uint64_t rank_of(ElementType type, std::uint64_t bits) {
  const std::uint64_t sign = detail::sign_bit(type);
  if (type.kind == Kind::unsigned_integer) return bits;
  if (type.kind == Kind::signed_integer) return bits ^ sign;
  return (bits & sign) != 0 ? sign - detail::magnitude_bits(type, bits) : sign + bits;
}

std::string number_name(ElementType type) {
  if (detail::is_integer(type)) {
    return fmt::format("{}int{}", type.kind == Kind::unsigned_integer ? "u" : "", 8 * type.bytes);
  }
  if (type.bytes == 1) return type.kind == Kind::e4m3 ? "e4m3" : "e5m2";
  if (type.kind == Kind::bfloat) return "bfloat16";
  if (type.bytes == 2) return "half";
  return type.bytes == 4 ? "float" : "double";
}

}  // namespace

double decode(ElementType type, std::uint64_t bits) {
  if (type.kind == Kind::unsigned_integer) return static_cast<double>(bits);
  if (type.kind == Kind::signed_integer) return static_cast<double>(sign_extend(type, bits));
  if (type.bytes == 1) {
    return __half2float(__nv_cvt_fp8_to_halfraw(static_cast<__nv_fp8_storage_t>(bits),
                                                type.kind == Kind::e4m3 ? __NV_E4M3 : __NV_E5M2));
  }
  if (type.kind == Kind::bfloat) return __bfloat162float(from_bits<__nv_bfloat16>(bits));
  if (type.bytes == 2) return __half2float(from_bits<__half>(bits));
  return type.bytes == 4 ? from_bits<float>(bits) : from_bits<double>(bits);
}

double unit_roundoff(ElementType type) {
  return detail::is_integer(type)
             ? 0
             : 0.5 / static_cast<double>(std::uint64_t{1} << detail::fraction_bits(type));
}

namespace detail {

std::optional<std::uint64_t> infinity_of(ElementType type) {
  if (is_integer(type) || type.kind == Kind::e4m3) return std::nullopt;
  return first_non_finite(type);
}

double largest_finite(ElementType type) {
  return decode(type, first_non_finite(type) - 1);
}

double least_normal(ElementType type) {
  return decode(type, std::uint64_t{1} << fraction_bits(type));
}

bool fits_integer(ElementType type, double value) {
  const auto half_range = static_cast<double>(sign_bit(type));
  const double lowest = type.kind == Kind::signed_integer ? -half_range : 0;
  return value == std::floor(value) && value >= lowest && value < lowest + 2 * half_range;
}

std::uint64_t steps_between(ElementType type, std::uint64_t left, std::uint64_t right) {
  const std::uint64_t left_rank = rank_of(type, left);
  const std::uint64_t right_rank = rank_of(type, right);
  return left_rank > right_rank ? left_rank - right_rank : right_rank - left_rank;
}

std::string type_name(ElementType type) {
  using Form = ElementType::Form;
  if (type.form == Form::opaque) return fmt::format("struct of {} bytes", type.lanes);
  const std::string lane = number_name(type);
  if (type.form == Form::complex) return "complex " + lane;
  return type.form == Form::vector ? fmt::format("{}x{}", lane, type.lanes) : lane;
}

std::string format_element(ElementType type, std::uint64_t bits) {
  if (type.kind == Kind::unsigned_integer) return fmt::format("{}", bits);
  if (type.kind == Kind::signed_integer) return fmt::format("{}", sign_extend(type, bits));
  if (type.bytes == 8) return fmt::format("{}", decode(type, bits));
  return fmt::format("{}", static_cast<float>(decode(type, bits)));
}

}  // namespace detail
}  // namespace kg
