#include <kernelgate/benchmark.hpp>

#include "perf/gemm_peers.hpp"
#include "workloads/gemm.hpp"

namespace {

using peers::cublas;
using workloads::fp32;
using workloads::mma;
using workloads::wgmma;

constexpr kernels::GemmShape kShape{4096, 4096, 4096};

template <class In>
workloads::Gemm<In> gemm(const workloads::Multiplier<In>& multiplier) {
  return {multiplier, kShape};
}

// Power limits these, so each peer runs right after the variant that it is compared with.
KERNELGATE_BENCHMARK("gemm/fp32_naive/4096", gemm(fp32(kernels::gemm_naive)));
KERNELGATE_BENCHMARK("gemm/fp32_shared_tiles/4096", gemm(fp32(kernels::gemm_shared_tiles)));
KERNELGATE_BENCHMARK("gemm/fp32_register_tiles/4096", gemm(fp32(kernels::gemm_register_tiles)));
KERNELGATE_BENCHMARK("gemm/fp32_cublas/4096", gemm(cublas<float>(workloads::Unit::fp32)));
KERNELGATE_BENCHMARK("gemm/fp16_mma/4096", gemm(mma<__half>()));
KERNELGATE_BENCHMARK("gemm/fp16_wgmma/4096", gemm(wgmma<__half>()));
KERNELGATE_BENCHMARK("gemm/fp16_cublas/4096", gemm(cublas<__half>()));
KERNELGATE_BENCHMARK("gemm/bf16_mma/4096", gemm(mma<__nv_bfloat16>()));
KERNELGATE_BENCHMARK("gemm/bf16_wgmma/4096", gemm(wgmma<__nv_bfloat16>()));
KERNELGATE_BENCHMARK("gemm/bf16_cublas/4096", gemm(cublas<__nv_bfloat16>()));
KERNELGATE_BENCHMARK("gemm/tf32_mma/4096", gemm(mma<float>()));
KERNELGATE_BENCHMARK("gemm/tf32_wgmma/4096", gemm(wgmma<float>()));
KERNELGATE_BENCHMARK("gemm/tf32_cublas/4096", gemm(cublas<float>()));
KERNELGATE_BENCHMARK("gemm/int8_mma/4096", gemm(mma<std::int8_t>()));
KERNELGATE_BENCHMARK("gemm/int8_wgmma/4096", gemm(wgmma<std::int8_t>()));
KERNELGATE_BENCHMARK("gemm/int8_cublas/4096", gemm(cublas<std::int8_t>()));
KERNELGATE_BENCHMARK("gemm/fp8_wgmma/4096", gemm(wgmma<__nv_fp8_e4m3>()));
KERNELGATE_BENCHMARK("gemm/fp8_cublas/4096", gemm(peers::cublas_fp8()));
KERNELGATE_BENCHMARK("gemm/int8_from_floats/4096", workloads::QuantizedGemm{kShape});

}  // namespace
