#include <array>
#include <utility>

#include "kernelgate/cuda/error.hpp"
#include "launch/launch.hpp"

namespace kernels {
namespace {

template <unsigned Which>
__global__ void __launch_bounds__(32) write_own_number(unsigned* out) {
  out[Which] = Which;
}

template <unsigned... Which>
auto all_kernels(std::integer_sequence<unsigned, Which...>) {
  return std::array<void (*)(unsigned*), sizeof...(Which)>{write_own_number<Which>...};
}

}  // namespace

void launch_unused_kernel(unsigned which, unsigned* out, cudaStream_t stream) {
  all_kernels(std::make_integer_sequence<unsigned, kUnusedKernels>{}).at(which)<<<1, 1, 0, stream>>>(out);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
