#include "model/card.hpp"

#include <algorithm>
#include <array>

namespace kg::gate {
namespace {

std::uint64_t throttle_mask(const Measured& measured) {
  return static_cast<std::uint64_t>(std::clamp(measured.counter("throttle_reasons"), 0.0, 0x1p32));
}

}  // namespace

Reasons OtherUsers::as_reasons() const {
  if (card_is_gone) return {Why::card_stopped_answering};
  if (processes == 1) return {Why::one_other_process};
  if (processes != 0) return {{Why::other_processes, processes}};
  return load_percent == 0 ? Reasons{} : Reasons{{Why::card_is_busy, load_percent}};
}

std::vector<std::string> unfit_throttle_reasons(std::uint64_t mask) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 4> kReasons{
      {{0x8, "hardware slowdown"},
       {0x20, "software thermal slowdown"},
       {0x40, "hardware thermal slowdown"},
       {0x80, "power brake"}}};
  std::vector<std::string> names;
  for (const auto& [bit, name] : kReasons) {
    if ((mask & bit) != 0) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> new_throttling(const Measured& before, const Measured& after) {
  return unfit_throttle_reasons(throttle_mask(after) & ~throttle_mask(before));
}

}  // namespace kg::gate
