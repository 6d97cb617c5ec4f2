#include "nested/nested.hpp"

#include <array>
#include <numeric>
#include <stdexcept>
#include <string>

#include "kernelgate/cuda/error.hpp"
#include "nested/counters.hpp"

namespace kernels {
namespace {

using Counters = std::array<std::uint32_t, Refinement::kCounters>;

void validate(const HotSpots& spots) {
  if (spots.levels == 0 || spots.levels > HotSpots::kMostLevels) {
    throw std::invalid_argument("a refinement has 1 to " + std::to_string(HotSpots::kMostLevels) +
                                " levels, not " + std::to_string(spots.levels));
  }
  if (spots.radius > UINT16_MAX) {
    throw std::invalid_argument("the square of a radius of " + std::to_string(spots.radius) +
                                " overflows 32 bits");
  }
}

Counters read_counters(const Refinement& refinement, cudaStream_t stream) {
  Counters counters{};
  KG_CUDA(
      cudaMemcpyAsync(counters.data(), refinement.counters, sizeof counters, cudaMemcpyDeviceToHost, stream));
  KG_CUDA(cudaStreamSynchronize(stream));
  return counters;
}

}  // namespace

void nested::begin(const Refinement& refinement, cudaStream_t stream) {
  validate(refinement.spots);
  if (const std::size_t cells = cells_above(refinement.spots.levels); cells != 0) {
    KG_CUDA(cudaMemsetAsync(refinement.refined, 0, cells, stream));
  }
  KG_CUDA(cudaMemsetAsync(refinement.heat, 0, sizeof *refinement.heat, stream));
  KG_CUDA(cudaMemsetAsync(refinement.counters, 0, sizeof(Counters), stream));
}

void check_worklist(const Refinement& refinement, const Worklist& worklist, cudaStream_t stream) {
  const Counters counters = read_counters(refinement, stream);
  const std::size_t hot = std::accumulate(counters.begin(), counters.end(), std::size_t{0});
  if (hot > worklist.capacity) {
    throw std::overflow_error("the worklist holds " + std::to_string(worklist.capacity) +
                              " cells, but at least " + std::to_string(hot) +
                              " are hot, so the result is incomplete");
  }
}

unsigned pending_launch_limit() {
  std::size_t limit = 0;
  KG_CUDA(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  return static_cast<unsigned>(limit);
}

void check_child_launches(const Refinement& refinement, const ChildLaunches& launches, cudaStream_t stream) {
  const Counters counters = read_counters(refinement, stream);
  const auto overflow = [](const std::string& cause) {
    return std::overflow_error(cause + ", so the result is incomplete; the pending-launch limit " +
                               "(cudaLimitDevRuntimePendingLaunchCount) is " +
                               std::to_string(pending_launch_limit()));
  };
  if (const unsigned wanted = counters[nested::kLaunchesWanted]; wanted > launches.budget) {
    throw overflow("at least " + std::to_string(wanted) + " child launches are needed, and the budget is " +
                   std::to_string(launches.budget));
  }
  const auto error = static_cast<cudaError_t>(counters[nested::kFirstLaunchError]);
  // The runtime's header names the first code for a full pool, and the programming guide the second.
  if (error == cudaErrorLaunchPendingCountExceeded || error == cudaErrorLaunchOutOfResources) {
    throw overflow(std::string{"the runtime refused a child launch with "} + cudaGetErrorName(error));
  }
  kg::check_cuda(error, "a child launch", __FILE__, __LINE__);
}

}  // namespace kernels
