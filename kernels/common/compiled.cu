#include "common/compiled.hpp"

#include "common/hopper.cuh"
#include "kernelgate/cuda/error.hpp"

namespace kernels {
namespace {

// Never launched. Its attributes call sm_90 and sm_90a both 90, so its launch bound tells them apart.
constexpr int kMarkOfWgmma = 64;
__global__ void __launch_bounds__(kCompilingForHopper ? kMarkOfWgmma : kMarkOfWgmma / 2) probe() {}

cudaFuncAttributes probe_attributes() {
  cudaFuncAttributes attributes{};
  KG_CUDA(cudaFuncGetAttributes(&attributes, probe));
  return attributes;
}

}  // namespace

int compiled_architecture() {
  return probe_attributes().ptxVersion;
}

bool compiled_with_wgmma() {
  return probe_attributes().maxThreadsPerBlock == kMarkOfWgmma;
}

}  // namespace kernels
