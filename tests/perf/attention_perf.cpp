#include <kernelgate/benchmark.hpp>

#include "common/compiled.hpp"
#include "workloads/attention.hpp"

namespace {

using workloads::Attend;

// A batch of 4 with 16 heads each, and 4,096 tokens. ci/attention_peers.py times PyTorch's kernels on the
// same.
workloads::Attention attention(Attend variant, std::size_t width, bool causal = false) {
  kg::require(variant != Attend::wgmma || kernels::compiled_with_wgmma(), kernels::kNeedsSm90a);
  constexpr std::size_t kRoomForScores = std::size_t{5} << 30U;
  kg::require(variant != Attend::unfused || kg::free_device_bytes() > kRoomForScores,
              "needs 5 GiB of free memory");
  return {variant, {std::size_t{4} * 16, 4096, width, causal}};
}

KERNELGATE_BENCHMARK("attention/unfused/128", attention(Attend::unfused, 128));
KERNELGATE_BENCHMARK("attention/mma/128", attention(Attend::mma, 128));
KERNELGATE_BENCHMARK("attention/wgmma/128", attention(Attend::wgmma, 128));
KERNELGATE_BENCHMARK("attention/mma/128_causal", attention(Attend::mma, 128, true));
KERNELGATE_BENCHMARK("attention/wgmma/128_causal", attention(Attend::wgmma, 128, true));
KERNELGATE_BENCHMARK("attention/mma/64", attention(Attend::mma, 64));
KERNELGATE_BENCHMARK("attention/wgmma/64", attention(Attend::wgmma, 64));

}  // namespace
