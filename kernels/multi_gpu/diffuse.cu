#include <algorithm>
#include <stdexcept>

#include "common/index.cuh"
#include "common/launch_shape.hpp"
#include "multi_gpu/multi_gpu.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;
constexpr std::size_t kMostGridRows = 65535;

__global__ void __launch_bounds__(kThreads)
    diffuse_kernel(const float* __restrict__ in, float* __restrict__ out, Plate plate, std::size_t first,
                   std::size_t end) {
  const std::size_t column = global_index();
  if (column >= plate.columns) return;
  for (std::size_t row = first + blockIdx.y; row < end; row += gridDim.y) {
    const std::size_t i = row * plate.columns + column;
    const float above = in[row > 0 ? i - plate.columns : i];
    const float below = in[row + 1 < plate.rows ? i + plate.columns : i];
    const float left = in[column > 0 ? i - 1 : i];
    const float right = in[column + 1 < plate.columns ? i + 1 : i];
    out[i] = 0.25F * ((above + below) + (left + right));
  }
}

}  // namespace

void diffuse_rows(const float* in, float* out, Plate plate, std::size_t first, std::size_t count,
                  cudaStream_t stream) {
  if (first > plate.rows || count > plate.rows - first) {
    throw std::invalid_argument("the rows to diffuse reach beyond the plate");
  }
  if (count == 0 || plate.columns == 0) return;
  const dim3 grid{blocks_for(plate.columns, kThreads), static_cast<unsigned>(std::min(count, kMostGridRows))};
  diffuse_kernel<<<grid, kThreads, 0, stream>>>(in, out, plate, first, first + count);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
