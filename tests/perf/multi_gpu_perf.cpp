#include <kernelgate/benchmark.hpp>

#include "workloads/multi_gpu.hpp"

namespace {

using kernels::BorderExchange;

// A benchmark has one card, so these show the cost of the exchange, and no gain from a second card.
workloads::Diffusion diffusion(BorderExchange exchange) {
  return {exchange, {0, 0}, {1024, 1024}, 20};
}

KERNELGATE_BENCHMARK("multi_gpu/through_host/1024x1024", diffusion(BorderExchange::through_host));
KERNELGATE_BENCHMARK("multi_gpu/peer_copies/1024x1024", diffusion(BorderExchange::peer_copies));

}  // namespace
