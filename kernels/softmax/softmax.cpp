#include "softmax/softmax.hpp"

namespace kernels {

void softmax(const Softmax& problem, cudaStream_t stream) {
  if (problem.columns <= kLongestRowInRegisters) {
    softmax_in_registers(problem, stream);
  } else {
    softmax_online(problem, stream);
  }
}

}  // namespace kernels
