#include <algorithm>

#include "gate/planted/launch.cuh"
#include "gate/planted/layout_faults.hpp"

namespace planted {
namespace {

constexpr unsigned kRowsOfABlock = 8;
constexpr unsigned kLayersOfABlock = 4;
constexpr unsigned kMostBlocks = 65535;

__global__ void add_twice(bool broken, const float* in, float* out, std::size_t count, float* workspace) {
  const std::size_t i = global_index();
  if (i >= count) return;
  out[i] = (broken ? workspace[i] : 0) + 2 * in[i];
  workspace[i] = 0;
}

// The broken twin rounds the output's address down, where a real one would fault.
__global__ void double_in_pairs(bool broken, const float* in, float* out, std::size_t count) {
  const auto is_odd = [](const float* address) { return reinterpret_cast<std::uintptr_t>(address) % 8 != 0; };
  const std::size_t i = global_index();
  if (broken && !is_odd(in) && is_odd(out)) --out;
  if (i < count) out[i] = 2 * in[i];
}

__global__ void clear_and_double(bool broken, const volatile float* in, volatile float* out,
                                 std::size_t count) {
  const std::size_t i = global_index();
  if (i >= count) return;
  if (broken) out[i] = 0;
  out[i] = 2 * in[i];
}

__global__ void double_layers(const float* in, float* out, kg::Volume volume, bool covers_y, bool covers_z) {
  const std::size_t x = global_index();
  const std::size_t step_y = covers_y ? std::size_t{gridDim.y} * blockDim.y : volume.rows;
  const std::size_t step_z = covers_z ? std::size_t{gridDim.z} * blockDim.z : volume.layers;
  for (std::size_t z = blockIdx.z * blockDim.z + threadIdx.z; z < volume.layers; z += step_z) {
    for (std::size_t y = blockIdx.y * blockDim.y + threadIdx.y; y < volume.rows; y += step_y) {
      const std::size_t i = (z * volume.rows + y) * volume.columns + x;
      if (x < volume.columns) out[i] = 2 * in[i];
    }
  }
}

void launch_layers(const Arrays& arrays, kg::Volume volume, bool covers_y, bool covers_z) {
  if (arrays.count == 0) return;
  const dim3 grid{kernels::blocks_for(volume.columns, 32),
                  std::min(kernels::blocks_for(volume.rows, kRowsOfABlock), kMostBlocks),
                  std::min(kernels::blocks_for(volume.layers, kLayersOfABlock), kMostBlocks)};
  double_layers<<<grid, {32, kRowsOfABlock, kLayersOfABlock}, 0, arrays.stream>>>(arrays.in, arrays.out,
                                                                                  volume, covers_y, covers_z);
  KG_CUDA(cudaGetLastError());
}

__global__ void double_rows(const float* in, float* out, std::size_t columns, std::size_t written,
                            std::size_t in_pitch, std::size_t out_pitch) {
  for (std::size_t x = threadIdx.x; x < written; x += blockDim.x)
    out[blockIdx.x * out_pitch + x] = x < columns ? 2 * in[blockIdx.x * in_pitch + x] : 0;
}

void launch_rows(const Arrays& arrays, kg::Shape shape, std::size_t written, std::size_t in_pitch,
                 std::size_t out_pitch) {
  double_rows<<<static_cast<unsigned>(shape.rows), kThreads, 0, arrays.stream>>>(
      arrays.in, arrays.out, shape.columns, written, in_pitch, out_pitch);
  KG_CUDA(cudaGetLastError());
}

__global__ void multiply(const float* a, const float* b, float* out, kg::Product product, std::size_t terms) {
  const std::size_t i = global_index();
  if (i >= product.m * product.n) return;
  float sum = 0;
  for (std::size_t k = 0; k < terms; ++k)
    sum += a[i / product.n * product.k + k] * b[k * product.n + i % product.n];
  out[i] = sum;
}

}  // namespace

void adds_to_a_workspace(Twin twin, const Arrays& arrays, float* workspace) {
  add_twice<<<kernels::blocks_for(arrays.count, kThreads), kThreads, 0, arrays.stream>>>(
      twin == Twin::broken, arrays.in, arrays.out, arrays.count, workspace);
  KG_CUDA(cudaGetLastError());
}

void takes_the_output_for_aligned(Twin twin, const Arrays& arrays) {
  launch(double_in_pairs, twin, arrays);
}

void clears_its_output(Twin twin, const Arrays& arrays) {
  launch(clear_and_double, twin, arrays);
}

void grid_y_cut_off(Twin twin, const Arrays& arrays, kg::Volume volume) {
  launch_layers(arrays, volume, twin == Twin::correct, true);
}

void grid_z_cut_off(Twin twin, const Arrays& arrays, kg::Volume volume) {
  launch_layers(arrays, volume, true, twin == Twin::correct);
}

void writes_the_padding(Twin twin, const Arrays& arrays, kg::Shape shape, std::size_t in_pitch,
                        std::size_t out_pitch) {
  launch_rows(arrays, shape, twin == Twin::broken ? (shape.columns + 3) / 4 * 4 : shape.columns, in_pitch,
              out_pitch);
}

void ignores_the_pitch(Twin twin, const Arrays& arrays, kg::Shape shape, std::size_t in_pitch,
                       std::size_t out_pitch) {
  launch_rows(arrays, shape, shape.columns, twin == Twin::broken ? shape.columns : in_pitch, out_pitch);
}

void drops_the_rest_of_k(Twin twin, const Arrays& arrays, const float* b, kg::Product product) {
  if (arrays.count == 0) return;
  const bool drops = twin == Twin::broken && product.k > 16;
  multiply<<<kernels::blocks_for(arrays.count, kThreads), kThreads, 0, arrays.stream>>>(
      arrays.in, b, arrays.out, product, drops ? product.k / 16 * 16 : product.k);
  KG_CUDA(cudaGetLastError());
}

}  // namespace planted
