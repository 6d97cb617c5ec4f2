// The bit patterns that stand in guard bands and in memory that a kernel has yet to write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "check/numbers.hpp"
#include "model/delays.hpp"

namespace kg::detail {

// A stray read changes the result under at least one shade: NaN spreads through arithmetic, and a maximum or
// a minimum, which drop NaN, keep one of the huge values. Repeated, each 16-bit prefix has that meaning in
// half, bfloat16, float and double alike.
enum class Shade : std::uint16_t { nan = 0x7FF0, huge = 0x7B70, huge_negative = 0xFB60 };

// Each region has a mark of its own, so that copying one region's poison into another still shows.
constexpr unsigned kScratchMark = 0xC;
constexpr unsigned kOutputMark = 0xD;
constexpr unsigned kSharedMark = 0xE;
constexpr unsigned guard_mark(std::size_t buffer_number) {
  return 1 + static_cast<unsigned>(buffer_number % 11);
}

// FP8 has few patterns to spare. 0x7F and 0xFF are NaN in both formats, and 0x70 to 0x7B are huge.
constexpr std::uint64_t fp8_poison(Shade shade, unsigned mark) {
  const bool in_guard = mark < kScratchMark;
  if (shade == Shade::nan) return in_guard ? 0x7F : 0xFF;
  return (shade == Shade::huge ? 0x70U : 0xF0U) | (in_guard ? mark : 0);
}

inline Pattern poison(ElementType type, Shade shade, unsigned mark) {
  if (is_fp8(type)) return {.type = type, .random = false, .key = fp8_poison(shade, mark)};
  const std::uint64_t piece = static_cast<unsigned>(shade) | mark;
  return {.type = type, .random = false, .key = (piece * 0x0001000100010001ULL) & bit_mask(type)};
}

// compute-sanitizer does the same job more exactly, and guard bands and poison would blind it.
inline bool under_sanitizer() {
  return std::getenv("KERNELGATE_SANITIZER") != nullptr;
}

// The test's plain run makes the slow checks. Here, many launches in little time matter more.
inline bool under_delays() {
  return std::getenv(gate::kRaceFolderVariable) != nullptr;
}

}  // namespace kg::detail
