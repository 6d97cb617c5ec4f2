#pragma once

#include "workloads/gemm.hpp"

namespace peers {

// cuBLAS with FP32 or INT32 sums. Floats on Tensor Cores are TF32. Throws kg::Unsupported if the toolkit came
// without cuBLAS.
template <class In>
workloads::Multiplier<In> cublas(workloads::Unit unit = workloads::Unit::tensor_cores);

// cuBLASLt with fast accumulation, which is its faster way and sums as our kernel does.
workloads::Multiplier<__nv_fp8_e4m3> cublas_fp8();

}  // namespace peers
