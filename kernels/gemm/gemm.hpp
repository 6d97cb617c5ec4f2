// c = a * b', as in a linear layer: a is m x k, b is n x k, and c is m x n, all row-major and packed.
// Tensor Cores take TF32 and INT8 in no other layout, so every variant uses this one.
//
// In FP32:
//   naive           a thread for each element, reading both rows from global memory
//   shared_tiles    a block loads each tile once; still two loads from shared memory for each multiply-add
//   register_tiles  a thread keeps many sums, so that loads are rare, and fetches the next tile meanwhile
//
// On Tensor Cores, with FP32 or INT32 sums. The input is __half, __nv_bfloat16, float (as TF32) or int8_t:
//   mma             each warp multiplies fragments of the block's tiles, while later tiles and fragments are
//                   on their way: by cp.async from sm_80 up, and through registers on sm_75
//   wgmma           the copy engine feeds asynchronous products, two blocks share loads, and results leave
//                   during the next tile; sm_90a only
//
// wgmma also takes __nv_fp8_e4m3, and then gives __nv_bfloat16. The Tensor Cores keep only 14 bits of those
// sums, as in cuBLASLt's fast accumulation.
//
// Any shape and alignment works, except where wgmma_takes() says no. Bad arguments throw
// std::invalid_argument, and a variant or type that the running code lacks throws kg::Unsupported.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kernels {

struct GemmShape {
  std::size_t m;
  std::size_t n;
  std::size_t k;
};

template <class In>
using GemmOutput =
    std::conditional_t<std::is_integral_v<In>, std::int32_t,
                       std::conditional_t<std::is_same_v<In, __nv_fp8_e4m3>, __nv_bfloat16, In>>;

template <class In>
struct Gemm {
  const In* a;
  const In* b;
  GemmOutput<In>* c;
  GemmShape shape;
};

// These two pick the best variant for the shape and the running code.
void gemm_fp32(const Gemm<float>& problem, cudaStream_t stream);
template <class In>
void gemm_tensor_cores(const Gemm<In>& problem, cudaStream_t stream);

void gemm_naive(const Gemm<float>& problem, cudaStream_t stream);
void gemm_shared_tiles(const Gemm<float>& problem, cudaStream_t stream);
void gemm_register_tiles(const Gemm<float>& problem, cudaStream_t stream);
template <class In>
void gemm_mma(const Gemm<In>& problem, cudaStream_t stream);
template <class In>
void gemm_wgmma(const Gemm<In>& problem, cudaStream_t stream);

// BF16 and TF32 need code for sm_80 or later, and FP8 needs code for sm_90a.
template <class In>
bool tensor_cores_take();
// The copy engine needs every row of all three matrices on a 16-byte boundary.
template <class In>
bool wgmma_takes(const Gemm<In>& problem);

// Rows of int8, each with its own scale: the row's largest magnitude over 127. Values must be finite.
struct QuantizedRows {
  std::int8_t* values;
  float* scales;
};
void quantize_rows(const float* in, const QuantizedRows& out, std::size_t rows, std::size_t columns,
                   cudaStream_t stream);

// Quantizes both sides, multiplies them exactly in integers, and scales the sums back to floats.
struct QuantizedScratch {
  QuantizedRows a;
  QuantizedRows b;
  std::int32_t* sums;  // m x n
};
void gemm_quantized(const Gemm<float>& problem, const QuantizedScratch& scratch, cudaStream_t stream);

// One element of c in double, and the sum of its terms' magnitudes, to which its error is proportional.
struct DotProduct {
  double value;
  double magnitude;
};
template <class In>
DotProduct dot_reference(const In* a_row, const In* b_row, std::size_t k);

// The most that the short sums of FP8 products can lose, before the result is rounded.
double fp8_error_bound(const __nv_fp8_e4m3* a_row, const __nv_fp8_e4m3* b_row, std::size_t k);

// Exactly what quantize_rows gives.
float scale_reference_of_row(const float* row, std::size_t columns);
std::int8_t quantize_reference(float value, float scale);

}  // namespace kernels
