#include "kernelgate/cuda/hold.hpp"

#include <atomic>
#include <cstdint>

namespace kg {
namespace {

__device__ std::int64_t nanoseconds_now() {
  std::int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin_until_released(const volatile int* released, volatile int* timed_out,
                                    std::int64_t limit) {
  const std::int64_t start = nanoseconds_now();
  while (*released == 0) {
    if (nanoseconds_now() - start > limit) {
      *timed_out = 1;
      return;
    }
  }
}

}  // namespace

StreamHold::StreamHold() : flags_(1) {
  flags().released = 1;
  flags().timed_out = 0;
}

// Freeing the flags waits for the device, so the spin has ended before they go.
StreamHold::~StreamHold() {
  release();
}

void StreamHold::hold(cudaStream_t stream, std::chrono::nanoseconds limit) {
  flags().released = 0;
  flags().timed_out = 0;
  spin_until_released<<<1, 1, 0, stream>>>(&flags().released, &flags().timed_out, limit.count());
  KG_CUDA(cudaGetLastError());
}

void StreamHold::release() noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags().released = 1;
}

bool StreamHold::timed_out() const {
  return flags().timed_out != 0;
}

}  // namespace kg
