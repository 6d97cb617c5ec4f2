// A stand-in for PyTorch's libc10, with the one function that the tracer looks for.
#include "gate/fakes/torch.hpp"

void c10::reportMemoryUsageToProfiler(void* /*block*/, std::int64_t /*bytes*/, std::size_t /*allocated*/,
                                      std::size_t /*reserved*/, Device /*device*/) {}
