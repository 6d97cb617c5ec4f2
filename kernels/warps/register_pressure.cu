#include "common/index.cuh"
#include "kernelgate/cuda/error.hpp"
#include "warps/warps.hpp"

namespace kernels {
namespace {

constexpr unsigned kThreads = 256;

template <unsigned BlocksPerSm>
__global__ void __launch_bounds__(kThreads, BlocksPerSm)
    stir(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds) {
  const std::size_t i = global_index();
  if (i >= count) return;
  std::uint32_t words[kStirredWords];
#pragma unroll
  for (unsigned k = 0; k < kStirredWords; ++k) words[k] = in[i] + k;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned k = 0; k < kStirredWords; ++k) {
      words[k] = words[k] * kStirFactor + words[(k + 1) % kStirredWords];
    }
  }
  std::uint32_t digest = 0;
#pragma unroll
  for (const std::uint32_t word : words) digest ^= word;
  out[i] = digest;
}

template <unsigned BlocksPerSm>
void launch(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds,
            cudaStream_t stream) {
  if (count == 0) return;
  stir<BlocksPerSm><<<blocks_for(count, kThreads), kThreads, 0, stream>>>(in, out, count, rounds);
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void stir_roomy(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds,
                cudaStream_t stream) {
  launch<1>(in, out, count, rounds, stream);
}

void stir_capped(const std::uint32_t* in, std::uint32_t* out, std::size_t count, unsigned rounds,
                 cudaStream_t stream) {
  launch<4>(in, out, count, rounds, stream);
}

}  // namespace kernels
