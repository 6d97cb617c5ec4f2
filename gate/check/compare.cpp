#include "kernelgate/check/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <span>
#include <thread>
#include <utility>

#include "check/comparison_rules.hpp"
#include "check/mismatches.hpp"
#include "check/numbers.hpp"
#include "check/sampling.hpp"

namespace kg::detail {
namespace {

// Bounds the host memory that a comparison takes, whatever the array's size.
constexpr std::size_t kBatchLanes = std::size_t{1} << 21U;
constexpr std::size_t kPieceElements = 1024;
// Cores differ in speed, and elements in cost, so a thread that is done takes another share.
constexpr std::size_t kSharesPerThread = 8;

// A run of elements, and where its copy starts in the batch.
struct Piece {
  Window window;
  std::size_t position;
};

struct Batch {
  std::vector<std::byte> bytes;
  std::vector<Piece> pieces;
  std::size_t elements = 0;
};

// Other threads compare one batch while this one reads the next.
class Comparison {
 public:
  Comparison(const Array& array, const ReferenceFunction& reference, const Tolerance& tolerance,
             Leniency leniency)
      : array_(array), reference_(reference), tolerance_(tolerance), leniency_(leniency) {}

  void add(Window window) {
    const std::size_t size = array_.type.size();
    while (window.count != 0) {
      const std::size_t held = next_.elements;
      const std::size_t count = std::min(window.count, capacity_ - held);
      next_.bytes.resize(std::max(next_.bytes.size(), (held + count) * size));
      array_.read(window.first, count, &next_.bytes[held * size]);
      for (std::size_t done = 0; done < count; done += kPieceElements) {
        next_.pieces.push_back({{window.first + done, std::min(kPieceElements, count - done)}, held + done});
      }
      next_.elements += count;
      window = {window.first + count, window.count - count};
      if (next_.elements == capacity_) start_the_next_batch();
    }
  }

  const Mismatches& finish() {
    start_the_next_batch();
    finish_the_batch();
    return found_;
  }

 private:
  void start_the_next_batch() {
    finish_the_batch();
    std::swap(batch_, next_);
    next_.pieces.clear();
    next_.elements = 0;
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    const std::size_t threads = std::clamp<std::size_t>(batch_.elements / kPieceElements, 1, cores);
    shares_.resize(std::min(threads * kSharesPerThread, batch_.pieces.size()));
    taken_ = 0;
    while (helpers_.size() + 1 < threads)
      helpers_.push_back(std::async(std::launch::async, [this] { take_shares(); }));
  }

  void finish_the_batch() {
    take_shares();
    for (std::future<void>& helper : helpers_) helper.get();
    for (const Mismatches& share : shares_) found_.merge(share);
    helpers_.clear();
    shares_.clear();
  }

  void take_shares() {
    const auto start_of = [this](std::size_t share) { return batch_.pieces.size() * share / shares_.size(); };
    for (std::size_t i = taken_++; i < shares_.size(); i = taken_++)
      shares_[i] =
          compare_pieces(std::span{batch_.pieces}.subspan(start_of(i), start_of(i + 1) - start_of(i)));
  }

  [[nodiscard]] Mismatches compare_pieces(std::span<const Piece> pieces) const {
    Mismatches found;
    std::vector<Expected> lanes(array_.type.lanes);
    for (const auto& [window, position] : pieces) {
      found.checked += window.count;
      for (std::size_t i = 0; i < window.count; ++i) {
        reference_(window.first + i, lanes.data());
        if (array_.complex_reference && lanes.size() == 2) {
          lanes[0].other_part = lanes[1].value;
          lanes[1].other_part = lanes[0].value;
        }
        compare_element(window.first + i, &batch_.bytes[(position + i) * array_.type.size()], lanes, found);
      }
    }
    return found;
  }

  // An element counts once, by its first wrong lane.
  void compare_element(std::size_t index, const std::byte* element, const std::vector<Expected>& lanes,
                       Mismatches& found) const {
    const ElementType type = array_.type;
    for (unsigned lane = 0; lane < type.lanes; ++lane) {
      const Expected& expected = lanes[lane];
      if (expected.padding) continue;
      if (std::isfinite(expected.value)) found.largest = std::max(found.largest, std::abs(expected.value));
      const std::uint64_t actual = load_lane(type, element + std::size_t{lane} * type.bytes);
      // The poison may be a NaN, and must not pass for one that the kernel computed.
      const bool unwritten = actual == array_.poison;
      // Most elements are exactly right, which passes under every tolerance that counts steps.
      if (counts_steps_ && !is_integer(type) && is_finite(type, actual) &&
          actual == (expected.bits ? *expected.bits : encode(type, expected.value)))
        continue;
      const Agreement result =
          agreement(type, actual, expected, tolerance_, {leniency_.nan && !unwritten, leniency_.range_ends});
      const bool is_by_norm = result.ok && std::holds_alternative<RelativeL2>(tolerance_);
      // A small integer or an FP8 number may rightly have the bits of the poison.
      if (is_by_norm && (!unwritten || result.error <= std::abs(expected.value) / 2)) {
        if (std::isfinite(decode(type, actual))) found.add_to_norms({index, actual, expected, result, lane});
      } else if (is_by_norm || !result.ok) {
        found.add({index, actual, expected, result, lane}, unwritten, is_nan(type, actual));
        return;
      }
    }
  }

  const Array& array_;
  const ReferenceFunction& reference_;
  const Tolerance& tolerance_;
  Leniency leniency_;
  bool counts_steps_ = counts_steps(tolerance_);
  std::size_t capacity_ = std::max<std::size_t>(kBatchLanes / array_.type.lanes, 1);
  Batch batch_;
  Batch next_;
  std::vector<Mismatches> shares_;  // of the batch, in the order of their elements
  std::atomic<std::size_t> taken_ = 0;
  Mismatches found_;
  std::vector<std::future<void>> helpers_;  // last, so that they end before what they use
};

}  // namespace

Check compare_array(const Array& array, const ReferenceFunction& reference, const Tolerance& tolerance,
                    const CompareOptions& options) {
  validate(array.type, tolerance);
  const ComparisonRules rules = RulesScope::current();
  const auto compare_in = [&](const std::vector<Window>& windows, const Tolerance& limit) {
    Comparison comparison{array, reference, limit, {options.allow_nan || rules.non_finite, rules.swept}};
    for (const Window& window : windows) comparison.add(window);
    return comparison.finish();
  };
  if (rules.verified.contains(array.buffer) && options.samples >= array.count) {
    const std::vector<Window> few = sample_windows(array.count, kSamplesOfTheVerified, sample_seed(), {}, 4);
    if (Check again = report(compare_in(few, tolerance), array, tolerance); again.ok()) return again;
  }
  const std::vector<Window> windows = announced_windows(array.name, array.count, options, array.must_include);
  const Mismatches found = compare_in(windows, tolerance);
  if (rules.ordinary == nullptr) return report(found, array, tolerance);

  double& ordinary = (*rules.ordinary)[array.name];
  if (!rules.swept) ordinary = std::max(ordinary, found.largest);
  // An absolute tolerance was chosen for ordinary results, so it grows with the reference.
  const auto* near = std::get_if<Near>(&tolerance);
  const double growth = std::min(found.largest / ordinary, rules.most_growth);
  if (found.wrong != 0 && near != nullptr && !is_integer(array.type) && growth > 1 && std::isfinite(growth)) {
    const Near grown{near->absolute * growth, near->relative};
    return report(compare_in(windows, grown), array, grown);
  }
  return report(found, array, tolerance);
}

Array host_array(std::string name, ElementType type, const void* data, std::size_t count) {
  Array array;
  array.name = std::move(name);
  array.type = type;
  array.count = count;
  array.read = [data, type](std::size_t first, std::size_t length, void* destination) {
    std::memcpy(destination, static_cast<const std::byte*>(data) + first * type.size(), length * type.size());
  };
  return array;
}

Array member_array(const Array& whole, ElementType type, std::size_t offset) {
  Array member = whole;
  member.name = fmt::format("the member at byte {} of {}", offset, whole.name);
  member.type = type;
  member.read = [whole, type, offset](std::size_t first, std::size_t count, void* destination) {
    const std::size_t stride = whole.type.size();
    std::vector<std::byte> elements(count * stride);
    whole.read(first, count, elements.data());
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<std::byte*>(destination) + i * type.size(), &elements[i * stride + offset],
                  type.size());
    }
  };
  if (whole.poison && whole.type.bytes == 1)
    member.poison = (*whole.poison * 0x0101010101010101ULL) & bit_mask(type);
  return member;
}

}  // namespace kg::detail
