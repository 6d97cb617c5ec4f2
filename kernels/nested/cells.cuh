// The work on one cell, which is the same however the cell got to its thread.
#pragma once

#include "nested/nested.hpp"

namespace kernels::nested {

// A block cuts one cell, with a thread for each part.
inline constexpr unsigned kParts = 64;

struct Cell {
  unsigned level;
  unsigned x;
  unsigned y;
};

__device__ inline Cell part_of(Cell cell, unsigned part) {
  return {cell.level + 1, 8 * cell.x + part % 8, 8 * cell.y + part / 8};
}

__device__ inline unsigned distance_to_span(unsigned point, unsigned first, unsigned length) {
  return max(point, first) - min(point, first + length - 1);
}

// Each spot's heat at the cell's point nearest to it: zero only if all of the cell is cold, and exact for a
// point.
__device__ inline unsigned long long most_heat(const Refinement& refinement, Cell cell) {
  const HotSpots& spots = refinement.spots;
  const unsigned side = 1U << (3 * (spots.levels - cell.level));
  const unsigned reach = spots.radius * spots.radius;
  unsigned long long heat = 0;
  for (unsigned spot = 0; spot < spots.count; ++spot) {
    const unsigned dx = distance_to_span(refinement.centres[2 * std::size_t{spot}], cell.x * side, side);
    const unsigned dy = distance_to_span(refinement.centres[2 * std::size_t{spot} + 1], cell.y * side, side);
    heat += reach - min(reach, dx * dx + dy * dy);
  }
  return heat;
}

// Adds a point's heat to the total, or marks a hot cell and returns true. A whole warp calls it, on one
// level.
__device__ inline bool visit(const Refinement& refinement, Cell cell) {
  unsigned long long heat = most_heat(refinement, cell);
  if (cell.level == refinement.spots.levels) {
    for (int lanes = 16; lanes > 0; lanes /= 2) heat += __shfl_xor_sync(~0U, heat, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(reinterpret_cast<unsigned long long*>(refinement.heat), heat);
    return false;
  }
  if (heat == 0) return false;
  const unsigned above = ((1U << (6 * cell.level)) - 64) / 63;  // cells_above(), which is host code
  refinement.refined[above + (cell.y << (3 * cell.level)) + cell.x] = 1;
  return true;
}

}  // namespace kernels::nested
