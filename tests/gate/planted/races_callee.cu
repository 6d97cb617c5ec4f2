// The part of a planted race that lies in a function of its own.

// Swaps values between neighbouring warps.
__device__ int planted_exchange(volatile int* tile, int value, bool is_broken) {
  tile[threadIdx.x] = value;  // race: callee
  if (!is_broken) __syncthreads();
  __nanosleep(10'000);
  return tile[threadIdx.x ^ 32U];
}
