// A stand-in for PyTorch's libc10_cuda.
#include "gate/fakes/torch.hpp"

void fake_torch_block(std::uintptr_t address, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address on the fake device
  c10::reportMemoryUsageToProfiler(reinterpret_cast<void*>(address), bytes, 0, 0, {1, 0});
}
