// Kernels that are slower in one way each when PLANTED_SLOWDOWNS is defined, and give the same results.
#pragma once

#include <cuda_runtime_api.h>

namespace planted {

// Of each input and output.
inline constexpr unsigned kSlowdownCount = 3U << 23U;
inline constexpr unsigned kSlowdownThreads = 256;
// How often the kernels that compute repeat their step.
inline constexpr int kSteps = 64;
// A thread of `spills` holds this many values.
inline constexpr unsigned kHeld = 96;

void uncoalesced(const float* in, float* out, cudaStream_t stream);
void spills(const float* in, float* out, cudaStream_t stream);
void occupancy(const float* in, float* out, cudaStream_t stream);
void fp64(const float* in, float* out, cudaStream_t stream);
void division(const float* in, float* out, cudaStream_t stream);
void tensor_cores(const float* in, float* out, cudaStream_t stream);
void atomics(const float* in, float* out, cudaStream_t stream);
void divergence(const float* in, float* out, cudaStream_t stream);
void unrolling(const float* in, float* out, cudaStream_t stream);
void tail(const float* in, float* out, cudaStream_t stream);
void traffic(const float* in, float* out, cudaStream_t stream);
void waits(const float* in, float* out, cudaStream_t stream);

}  // namespace planted
