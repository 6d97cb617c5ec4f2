#include <algorithm>

#include "kernelgate/cuda/device.hpp"
#include "nested/cells.cuh"
#include "nested/counters.hpp"

namespace kernels {
namespace {

using nested::Cell;
using nested::kParts;

// Cuts the listed cells of `level`, and appends their hot parts. The levels follow one another in the list.
__global__ void __launch_bounds__(kParts)
    cut_listed_cells_kernel(Refinement refinement, Worklist worklist, unsigned level) {
  unsigned first = 0;
  for (unsigned above = 1; above < level; ++above) first += refinement.counters[above];
  const unsigned end = first + refinement.counters[level];
  // Level 0 is the whole square, which is not listed.
  const unsigned stop = level == 0 ? 1 : min(end, worklist.capacity);

  for (unsigned entry = first + blockIdx.x; entry < stop; entry += gridDim.x) {
    const std::uint32_t packed = level == 0 ? 0 : worklist.cells[entry];
    const Cell part = nested::part_of({level, packed & 0xFFFFU, packed >> 16U}, threadIdx.x);
    if (!nested::visit(refinement, part)) continue;
    // The count goes on past the capacity, which is how the host learns of an overflow.
    const unsigned slot = end + atomicAdd(&refinement.counters[part.level], 1);
    if (slot < worklist.capacity) worklist.cells[slot] = part.x | part.y << 16U;
  }
}

}  // namespace

void refine_by_worklist(const Refinement& refinement, const Worklist& worklist, cudaStream_t stream) {
  nested::begin(refinement, stream);
  // The host never learns the list's length: it launches enough blocks to fill the card, and they loop.
  constexpr unsigned kBlocksPerSm = 16;
  const auto filling =
      kBlocksPerSm * static_cast<unsigned>(kg::device_attribute(cudaDevAttrMultiProcessorCount));
  for (unsigned level = 0; level < refinement.spots.levels; ++level) {
    const unsigned blocks = std::min(cells_per_side(level) * cells_per_side(level), filling);
    cut_listed_cells_kernel<<<blocks, kParts, 0, stream>>>(refinement, worklist, level);
    KG_CUDA(cudaGetLastError());
  }
}

}  // namespace kernels
