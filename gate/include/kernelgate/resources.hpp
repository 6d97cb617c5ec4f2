// Tells the resource gate what it cannot learn from the compiler.
#pragma once

// In the body of a __global__ function: the dynamic shared memory that its launch asks for, as a constant. It
// may depend on template arguments and on __CUDA_ARCH__. It adds no instruction, and needs no library.
#define KERNELGATE_DYNAMIC_SHARED_BYTES(...)                                                          \
  [[maybe_unused]] static __device__ __attribute__((used)) unsigned kernelgate_dynamic_shared_bytes = \
      (__VA_ARGS__);                                                                                  \
  KERNELGATE_DETAIL_KEEP(kernelgate_dynamic_shared_bytes)

// Link-time optimisation drops a variable that no code names. This names it in a comment of the PTX.
#ifdef __CUDACC_RDC__
#define KERNELGATE_DETAIL_KEEP(variable) asm volatile("// %0" ::"l"(&(variable)))
#else
#define KERNELGATE_DETAIL_KEEP(variable) static_assert(true)
#endif
