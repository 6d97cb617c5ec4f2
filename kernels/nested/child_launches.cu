#include "kernelgate/cuda/error.hpp"
#include "nested/cells.cuh"
#include "nested/counters.hpp"

namespace kernels {
namespace {

using nested::Cell;
using nested::kParts;

// Some of the parts of a cell: first + i for each bit i of the mask.
struct Parts {
  Cell whole;
  unsigned first;
  unsigned mask;
};

__global__ void __launch_bounds__(kParts) cut_parts_kernel(Refinement, ChildLaunches, Parts);

__device__ void launch_child(const Refinement& refinement, const ChildLaunches& launches,
                             const Parts& parts) {
  if (atomicAdd(&refinement.counters[nested::kLaunchesWanted], 1) >= launches.budget) return;
  // Children of one block would run one after another in its default stream.
  cut_parts_kernel<<<static_cast<unsigned>(__popc(parts.mask)), kParts, 0, cudaStreamFireAndForget>>>(
      refinement, launches, parts);
  // The host is never told of a launch that failed on the device.
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) atomicCAS(&refinement.counters[nested::kFirstLaunchError], 0, error);
}

__device__ void cut(const Refinement& refinement, const ChildLaunches& launches, Cell cell) {
  const bool hot = nested::visit(refinement, nested::part_of(cell, threadIdx.x));
  if (launches.per == ChildLaunches::Per::cell) {
    if (hot) launch_child(refinement, launches, {cell, threadIdx.x, 1});
    return;
  }
  const unsigned hot_lanes = __ballot_sync(~0U, hot);
  if (threadIdx.x % 32 == 0 && hot_lanes != 0) {
    launch_child(refinement, launches, {cell, threadIdx.x, hot_lanes});
  }
}

// Block b cuts the part that the mask's b-th set bit names.
__global__ void __launch_bounds__(kParts)
    cut_parts_kernel(Refinement refinement, ChildLaunches launches, Parts parts) {
  const unsigned bit = __fns(parts.mask, 0, static_cast<int>(blockIdx.x) + 1);
  cut(refinement, launches, nested::part_of(parts.whole, parts.first + bit));
}

__global__ void __launch_bounds__(kParts) cut_square_kernel(Refinement refinement, ChildLaunches launches) {
  cut(refinement, launches, {0, 0, 0});
}

}  // namespace

void refine_by_child_launches(const Refinement& refinement, const ChildLaunches& launches,
                              cudaStream_t stream) {
  nested::begin(refinement, stream);
  cut_square_kernel<<<1, kParts, 0, stream>>>(refinement, launches);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
