// A comment "here: KIND" marks the line that the gate should name.
#include <mma.h>

#include "common/index.cuh"
#include "common/reduce.cuh"
#include "gate/planted/slowdowns.hpp"
#include "kernelgate/cuda/device.hpp"
#include "kernelgate/cuda/error.hpp"

namespace planted {
namespace {

#ifdef PLANTED_SLOWDOWNS
constexpr bool kSlow = true;
#else
constexpr bool kSlow = false;
#endif
constexpr unsigned kCount = kSlowdownCount;
constexpr unsigned kThreads = kSlowdownThreads;
constexpr unsigned kBlocks = kCount / kThreads;

using kernels::global_index;

__global__ void double_eight(const float* __restrict__ in, float* __restrict__ out) {
  const unsigned first = blockIdx.x * kThreads * 8;
  for (unsigned k = 0; k < 8; ++k) {
    const unsigned i = first + (kSlow ? threadIdx.x * 8 + k : k * kThreads + threadIdx.x);
    out[i] = 2 * in[i];  // here: uncoalesced
  }
}

__global__ void __launch_bounds__(kThreads, kSlow ? 4 : 1)
    subtract_highest(const float* __restrict__ in, float* __restrict__ out) {
  const unsigned first = blockIdx.x * kThreads * kHeld + threadIdx.x;
  float values[kHeld];
  float highest = 0;
#pragma unroll
  for (unsigned k = 0; k < kHeld; ++k) {
    values[k] = __ldcv(in + first + k * kThreads);
    highest = fmaxf(highest, values[k]);
  }
#pragma unroll
  for (unsigned k = 0; k < kHeld; ++k) out[first + k * kThreads] = values[k] - highest;
}

__global__ void double_one(const float* in, float* out) {
  out[global_index()] = 2 * in[global_index()];
}

__global__ void decay(const float* in, float* out) {
  const std::conditional_t<kSlow, double, float> rate = 0.999;
  float value = in[global_index()];
  for (int step = 0; step < kSteps; ++step) value = value * rate;  // here: fp64
  out[global_index()] = value;
}

__global__ void shrink(const float* in, float* out, float divisor, float reciprocal) {
  float value = in[global_index()];
  for (int step = 0; step < kSteps; ++step)
    value = kSlow ? value / divisor : value * reciprocal;  // here: division
  out[global_index()] = value;
}

// Each warp squares a tile of 16 by 16, kSteps times over.
__global__ void square_tiles(const float* in, float* out) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) half tiles[kThreads / 32][256];
  half* tile = tiles[threadIdx.x / 32];
  const unsigned lane = threadIdx.x % 32;
  const std::size_t first = global_index() / 32 * 256;
  for (unsigned i = lane; i < 256; i += 32) tile[i] = in[first + i];
  __syncwarp();
  if (kSlow) {
    for (unsigned i = lane; i < 256; i += 32) {
      float sum = 0;
      for (int step = 0; step < kSteps; ++step) {
        for (unsigned k = 0; k < 16; ++k) sum += float{tile[i / 16 * 16 + k]} * float{tile[k * 16 + i % 16]};
      }
      out[first + i] = sum;
    }
  } else {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::fill_fragment(sums, 0);
    wmma::load_matrix_sync(left, tile, 16);
    wmma::load_matrix_sync(right, tile, 16);
    for (int step = 0; step < kSteps; ++step) wmma::mma_sync(sums, left, right, sums);
    wmma::store_matrix_sync(out + first, sums, 16, wmma::mem_row_major);
  }
}

__device__ float totals[1024];

__global__ void double_and_add_up(const float* in, float* out) {
  const float value = in[global_index()];
  out[global_index()] = 2 * value;
  const float sum = kSlow ? value : kernels::block_reduce(value, kernels::Sum{});
  if (kSlow || threadIdx.x == 0) atomicAdd(&totals[blockIdx.x % 1024], sum);  // here: atomics
}

// Even elements decay, and odd ones grow. The fast twin gives each warp one kind.
__global__ void decay_or_grow(const float* in, float* out, int steps) {
  const std::size_t own = global_index();
  const std::size_t i = kSlow ? own : own / 64 * 64 + own % 32 * 2 + own / 32 % 2;
  float value = in[i];
  if (i % 2 == 0) {
    for (int step = 0; step < steps; ++step) value *= 0.999F;
  } else {
    for (int step = 0; step < steps; ++step) value += 0.5F;
  }
  out[i] = value;
}

// So few threads that each needs several loads in flight.
__global__ void double_all(const float* __restrict__ in, float* __restrict__ out) {
  constexpr unsigned kStride = 256 * kThreads;
  in += global_index();
  out += global_index();
#pragma unroll(kSlow ? 1 : 16)
  for (unsigned i = 0; i < kCount; i += kStride) out[i] = 2 * in[i];  // here: unrolling
}

__global__ void __launch_bounds__(1024) decay_all(const float* in, float* out, int steps) {
  for (std::size_t i = global_index(); i < kCount; i += gridDim.x * blockDim.x) {
    float value = in[i];
    for (int step = 0; step < steps; ++step) value *= 0.999F;
    out[i] = value;
  }
}

__global__ void double_and_look_ahead(const float* in, float* out) {
  const std::size_t i = global_index();
  const float other = kSlow ? in[(i + kCount / 2) % kCount] : 0;  // here: traffic
  out[i] = other > 2 ? 0 : 2 * in[i];
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, unsigned blocks, cudaStream_t stream, Arguments... arguments) {
  kernel<<<blocks, kThreads, 0, stream>>>(arguments...);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void uncoalesced(const float* in, float* out, cudaStream_t stream) {
  launch(double_eight, kBlocks / 8, stream, in, out);
}

void spills(const float* in, float* out, cudaStream_t stream) {
  launch(subtract_highest, kBlocks / kHeld, stream, in, out);
}

void occupancy(const float* in, float* out, cudaStream_t stream) {
  double_one<<<kBlocks, kThreads, kSlow ? 48 << 10 : 0, stream>>>(in, out);
  KG_CUDA(cudaGetLastError());
}

void fp64(const float* in, float* out, cudaStream_t stream) {
  launch(decay, kBlocks, stream, in, out);
}

void division(const float* in, float* out, cudaStream_t stream) {
  launch(shrink, kBlocks, stream, in, out, 1 / 0.999F, 0.999F);
}

void tensor_cores(const float* in, float* out, cudaStream_t stream) {
  launch(square_tiles, kBlocks / 8, stream, in, out);
}

void atomics(const float* in, float* out, cudaStream_t stream) {
  launch(double_and_add_up, kBlocks, stream, in, out);
}

void divergence(const float* in, float* out, cudaStream_t stream) {
  launch(decay_or_grow, kBlocks, stream, in, out, 4 * kSteps);
}

void unrolling(const float* in, float* out, cudaStream_t stream) {
  launch(double_all, 256, stream, in, out);
}

void tail(const float* in, float* out, cudaStream_t stream) {
  const int one_wave = kg::device_attribute(cudaDevAttrMultiProcessorCount) *
                       (kg::device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 1024);
  decay_all<<<one_wave + (kSlow ? 1 : 0), 1024, 0, stream>>>(in, out, kSteps);
  KG_CUDA(cudaGetLastError());
}

void traffic(const float* in, float* out, cudaStream_t stream) {
  launch(double_and_look_ahead, kBlocks, stream, in, out);
}

void waits(const float* in, float* out, cudaStream_t stream) {
  constexpr unsigned kPieces = 16;
  for (unsigned first = 0; first < kCount; first += kCount / kPieces) {
    launch(double_one, kBlocks / kPieces, stream, in + first, out + first);
    if (kSlow) KG_CUDA(cudaStreamSynchronize(stream));
  }
}

}  // namespace planted
