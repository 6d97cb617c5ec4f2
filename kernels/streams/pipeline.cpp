#include <stdexcept>

#include "streams/streams.hpp"

namespace kernels {

void multiply_from_host(const HostProduct& matrices, std::size_t chunks, const SideStreams& sides,
                        cudaStream_t stream) {
  if (chunks == 0) throw std::invalid_argument("there must be at least one chunk");
  cudaStream_t inward = sides[0];
  cudaStream_t outward = sides[1];
  sides.fork(stream);
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    const std::size_t first_row = matrices.rows * chunk / chunks;
    const std::size_t rows = matrices.rows * (chunk + 1) / chunks - first_row;
    const std::size_t first = first_row * matrices.width;
    const std::size_t bytes = rows * matrices.width * sizeof(float);
    if (bytes == 0) continue;
    // Two streams in turn, so that the next chunk's blocks fill the SMs that this one's last wave leaves
    // idle.
    cudaStream_t compute = sides[2 + chunk % 2];
    KG_CUDA(cudaMemcpyAsync(matrices.device_left + first, matrices.host_left + first, bytes,
                            cudaMemcpyHostToDevice, inward));
    sides.order(inward, compute);
    multiply({.left = matrices.device_left + first,
              .right = matrices.right,
              .product = matrices.device_product + first,
              .rows = rows,
              .width = matrices.width},
             compute);
    sides.order(compute, outward);
    KG_CUDA(cudaMemcpyAsync(matrices.host_product + first, matrices.device_product + first, bytes,
                            cudaMemcpyDeviceToHost, outward));
  }
  sides.join(stream);
}

}  // namespace kernels
