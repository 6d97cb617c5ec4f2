#include "check/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>
#include "check/notice.hpp"

namespace kg::detail {
namespace {

int significant_bits(ElementType type) {
  return is_integer(type) ? 0 : static_cast<int>(-std::log2(unit_roundoff(type)));
}

// The bit of a lane that is worth 2^-place of its leading one.
std::uint64_t bit_at(ElementType type, int place) {
  return std::uint64_t{1} << static_cast<unsigned>(significant_bits(type) - 1 - place);
}

class Probe {
 public:
  Probe(Rig& rig, ElementType declared) : rig_(rig), declared_(declared), bits_(significant_bits(declared)) {
    for (GuardedMemory* buffer : rig.buffers()) {
      if (bits_ < kFewestBits || significant_bits(buffer->type()) < bits_) continue;
      if (buffer->is_result()) results_.push_back(buffer);
      if (buffer->may_vary()) inputs_.push_back(buffer);
    }
  }

  Check check() {
    if (results_.empty()) {
      return Check::fail(
          Fault::nothing_checked,
          "ComputesIn must be double, float, __half or __nv_bfloat16, and some result no narrower than it");
    }
    if (inputs_.empty()) {
      not_checked(
          "whether the inputs' low bits reach the results, because no input as wide as ComputesIn is "
          "declared with kg::AnyFinite or the like");
    }
    rig_.execute(rig_.all(Shade::nan));
    Check check = Check::pass();
    for (const GuardedMemory* result : results_) check &= has_low_bits(*result);
    for (GuardedMemory* input : inputs_) {
      if (check.ok()) check &= follows_low_bits_in_some_draw(*input);
    }
    return check;
  }

 private:
  static constexpr int kFewestBits = 8;
  static constexpr std::size_t kLongInput = 4096;

  // A place that the declared type holds, and that is well beyond the next narrower one.
  [[nodiscard]] int fine_place() const { return bits_ > 16 ? bits_ * 5 / 8 : bits_ - 1; }

  // From the middle, where no edge or padding lies.
  static std::vector<std::uint64_t> some_lanes(const GuardedMemory& buffer) {
    const ElementType type = buffer.type();
    const std::size_t all = buffer.count();
    const std::size_t count = std::min<std::size_t>(all, 1U << 14U);
    std::vector<std::byte> bytes(count * type.size());
    buffer.read((all - count) / 2, count, bytes.data());
    std::vector<std::uint64_t> lanes(count * type.lanes);
    for (std::size_t i = 0; i < lanes.size(); ++i) std::memcpy(&lanes[i], &bytes[i * type.bytes], type.bytes);
    return lanes;
  }

  [[nodiscard]] Check has_low_bits(const GuardedMemory& result) const {
    // With fewer, results such as the 1 of a softmax over one element could have none by right.
    constexpr std::size_t kFewestValues = 64;
    const std::vector<std::uint64_t> lanes = some_lanes(result);
    const std::uint64_t low_bits = 2 * bit_at(result.type(), fine_place()) - 1;
    const bool has_some =
        std::ranges::any_of(lanes, [&](std::uint64_t lane) { return (lane & low_bits) != 0; });
    return expect(has_some || std::set(lanes.begin(), lanes.end()).size() < kFewestValues,
                  fmt::format("no value of {} has more than {} significant bits, and {} has {}; if the "
                              "results are exact by nature, leave ComputesIn out",
                              result.name(), fine_place(), type_name(declared_), bits_),
                  Fault::low_precision);
  }

  // The input is cut to three bits, which every narrower type holds exactly, and then given one more.
  std::vector<std::uint64_t> results_with(GuardedMemory& input, std::uint64_t added_bit) {
    const ElementType type = input.type();
    rig_.execute(rig_.all(Shade::nan), [&](cudaStream_t stream) {
      mask_lanes(input.elements(), type, ~(bit_at(type, 2) - 1), added_bit, stream);
      rig_.workload().launch(stream);
    });
    std::vector<std::uint64_t> lanes;
    for (const GuardedMemory* result : results_)
      std::ranges::copy(some_lanes(*result), std::back_inserter(lanes));
    return lanes;
  }

  Check follows_low_bits(GuardedMemory& input) {
    const std::vector<std::uint64_t> plain = results_with(input, 0);
    const std::vector<std::uint64_t> high = results_with(input, bit_at(input.type(), 3));
    const std::vector<std::uint64_t> low = results_with(input, bit_at(input.type(), fine_place()));
    // Where the input adds little to a result, as a gradient does to a weight, its low bits rightly vanish.
    const std::uint64_t telling_steps = std::uint64_t{1} << static_cast<unsigned>(fine_place() - 3);
    std::size_t by_a_high_bit = 0;
    std::size_t by_a_low_bit = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (std::max(plain[i], high[i]) - std::min(plain[i], high[i]) < telling_steps) continue;
      ++by_a_high_bit;
      if (low[i] != plain[i]) ++by_a_low_bit;
    }
    // A narrower type further on still flips a rounding now and then.
    constexpr std::size_t kRarely = 8;
    // A sum's one result has too few to count, but all of a long input adds to it.
    const bool is_telling = by_a_high_bit >= 4 * kRarely || input.elements().count >= kLongInput;
    return expect(
        !is_telling || by_a_low_bit * kRarely >= by_a_high_bit,
        fmt::format("bit 4 of {} moves {} results, but bit {} only {}, though {} has {} bits; it is rounded "
                    "to a narrower type, such as TF32 or half",
                    input.name(), by_a_high_bit, fine_place() + 1, by_a_low_bit, type_name(declared_), bits_),
        Fault::low_precision);
  }

  // What a low bit adds to a sum of both signs can cancel by chance.
  Check follows_low_bits_in_some_draw(GuardedMemory& input) {
    constexpr std::uint64_t kDraws = 4;
    Check check;
    for (std::uint64_t draw = 0; draw < kDraws && !check.ok(); ++draw) {
      input.use_draw(draw);
      check = follows_low_bits(input);
    }
    input.use_draw(0);
    return check;
  }

  Rig& rig_;
  ElementType declared_;
  int bits_;
  std::vector<GuardedMemory*> inputs_;
  std::vector<const GuardedMemory*> results_;
};

}  // namespace

Check probe_precision(Rig& rig) {
  const std::optional<ElementType> declared = rig.workload().precision;
  if (!declared) return Check::fail(Fault::nothing_checked, "the workload declares no ComputesIn");
  return Probe{rig, *declared}.check();
}

}  // namespace kg::detail
