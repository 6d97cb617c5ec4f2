#include <algorithm>

#include "nested/nested.hpp"

namespace kernels {

// Works upwards from the points that each spot heats, so it shares no step with the kernels.
RefinementResult refinement_reference(const HotSpots& spots, const std::vector<std::uint32_t>& centres) {
  RefinementResult result{.refined = std::vector<std::uint8_t>(cells_above(spots.levels))};
  const auto mark_cells_around = [&](std::size_t x, std::size_t y) {
    for (unsigned level = spots.levels - 1; level > 0; --level) {
      x /= 8;
      y /= 8;
      result.refined[cells_above(level) + y * cells_per_side(level) + x] = 1;
    }
  };

  const std::int64_t side = cells_per_side(spots.levels);
  const std::int64_t radius = spots.radius;
  for (std::size_t spot = 0; spot < spots.count; ++spot) {
    const std::int64_t centre_x = centres.at(2 * spot);
    const std::int64_t centre_y = centres.at(2 * spot + 1);
    for (auto y = std::max<std::int64_t>(centre_y - radius, 0); y < std::min(centre_y + radius, side); ++y) {
      for (auto x = std::max<std::int64_t>(centre_x - radius, 0); x < std::min(centre_x + radius, side);
           ++x) {
        const std::int64_t heat =
            radius * radius - (x - centre_x) * (x - centre_x) - (y - centre_y) * (y - centre_y);
        if (heat <= 0) continue;
        result.heat += static_cast<std::uint64_t>(heat);
        mark_cells_around(static_cast<std::size_t>(x), static_cast<std::size_t>(y));
      }
    }
  }
  return result;
}

}  // namespace kernels
