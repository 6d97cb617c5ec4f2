// The forward pass of attention: out = softmax(q k' / sqrt(width)) v for each head, in half precision with
// FP32 sums. If it is causal, a token sees itself and those before it.
//
//   unfused  three kernels: scores, softmax, and the product with v. The scores go through memory, and there
//            are tokens x tokens of them for each head.
//   mma      one kernel walks over tiles of keys with an online softmax, and the scores stay in registers;
//            it needs no scratch at all. Tiles arrive by cp.async from sm_80 up, and through registers on
//            sm_75.
//   wgmma    the same walk, fed by the copy engine, with the softmax hidden behind asynchronous products;
//            sm_90a only
//
// Each array is heads x tokens x width, packed, and starts on a 16-byte boundary. The width is 64 or 128.
// Anything else throws std::invalid_argument, and a variant that the running code lacks throws
// kg::Unsupported.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace kernels {

struct AttentionShape {
  std::size_t heads;  // of the whole batch
  std::size_t tokens;
  std::size_t width;
  bool causal = false;

  [[nodiscard]] std::size_t elements() const { return heads * tokens * width; }
  [[nodiscard]] std::size_t scores() const { return heads * tokens * tokens; }
};

struct Attention {
  const __half* q;
  const __half* k;
  const __half* v;
  __half* out;
  AttentionShape shape;
};

// The best fused variant that the running code has.
void attention(const Attention& problem, cudaStream_t stream);

// `scores` holds shape.scores() floats.
void attention_unfused(const Attention& problem, float* scores, cudaStream_t stream);
void attention_mma(const Attention& problem, cudaStream_t stream);
void attention_wgmma(const Attention& problem, cudaStream_t stream);

// One row of the output in double, from arrays on the host, and for each element a bound on the error of any
// variant.
struct AttentionRow {
  std::vector<double> values;
  std::vector<double> bounds;
};
AttentionRow attention_reference(const Attention& on_host, std::size_t head, std::size_t token);

}  // namespace kernels
