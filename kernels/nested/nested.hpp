// Work that is found on the device: adaptive refinement of hot spots.
//
// A square of points is cut into 8 by 8 cells. Each cell that a spot reaches is cut again, down to single
// points, whose heat is added up. Which cells those are is known only on the device.
//   child per cell  a thread that finds a hot cell launches a grid for it (CDP2)
//   child per warp  a warp launches one grid for all its hot cells, since each launch costs far more than a
//   cell worklist        hot cells are appended to a list, and one ordinary launch for each level consumes it
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kernels {

struct HotSpots {
  static constexpr unsigned kMostLevels = 5;  // squared distances then fit 32 bits

  unsigned count;
  unsigned radius;  // a spot adds radius^2 - distance^2 to each point nearer than this
  unsigned levels;  // how often the square is cut, from 1 to kMostLevels
};

// Cells along one side after `level` cuts. After the last they are points.
constexpr unsigned cells_per_side(unsigned level) {
  return 1U << (3 * level);
}

// The map of refined cells holds level 1 row by row, then level 2, and so on; it leaves out the points.
// This is where a level starts, and so for HotSpots::levels the size of the map.
constexpr std::size_t cells_above(unsigned level) {
  return ((std::size_t{1} << (6 * level)) - 64) / 63;
}

struct Refinement {
  static constexpr std::size_t kCounters = HotSpots::kMostLevels;

  HotSpots spots;
  const std::uint32_t* centres;  // x and y of each spot, within the square
  std::uint8_t* refined;         // 1 for each cell that was cut, else 0
  std::uint64_t* heat;           // the sum over all points, modulo 2^64
  std::uint32_t* counters;       // scratch, which the checks below read
};

struct Worklist {
  std::uint32_t* cells;
  unsigned capacity;  // for the refined cells of all levels together
};

void refine_by_worklist(const Refinement& refinement, const Worklist& worklist, cudaStream_t stream);
// Waits for the stream, and throws std::overflow_error if cells were dropped.
void check_worklist(const Refinement& refinement, const Worklist& worklist, cudaStream_t stream);

struct ChildLaunches {
  enum class Per : std::uint8_t { cell, warp };

  Per per;
  // The runtime refuses a launch when too many are pending, which depends on how fast earlier ones end. With
  // a budget of at most pending_launch_limit() launches in all, a problem fails always or never.
  unsigned budget;
};

unsigned pending_launch_limit();
void refine_by_child_launches(const Refinement& refinement, const ChildLaunches& launches,
                              cudaStream_t stream);
// Waits for the stream. Throws std::overflow_error if the budget or the pending-launch limit was exceeded,
// and kg::CudaError if a child failed to launch for another reason.
void check_child_launches(const Refinement& refinement, const ChildLaunches& launches, cudaStream_t stream);

struct RefinementResult {
  std::vector<std::uint8_t> refined;
  std::uint64_t heat = 0;
};

RefinementResult refinement_reference(const HotSpots& spots, const std::vector<std::uint32_t>& centres);

}  // namespace kernels
