#include "perf/gemm_peers.hpp"

#ifdef KERNELS_HAVE_CUBLAS
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace peers {
namespace {

using workloads::Unit;

void check(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string{call} + ": " + cublasGetStatusName(status));
  }
}

template <class T>
constexpr cudaDataType data_type() {
  if (std::is_same_v<T, __half>) return CUDA_R_16F;
  if (std::is_same_v<T, __nv_bfloat16>) return CUDA_R_16BF;
  if (std::is_same_v<T, float>) return CUDA_R_32F;
  return std::is_same_v<T, std::int8_t> ? CUDA_R_8I : CUDA_R_32I;
}

template <class In>
cublasComputeType_t compute_type(Unit unit) {
  if (std::is_integral_v<In>) return CUBLAS_COMPUTE_32I;
  return std::is_same_v<In, float> && unit == Unit::tensor_cores ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                 : CUBLAS_COMPUTE_32F;
}

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const {
    if (Destroy(object) != CUBLAS_STATUS_SUCCESS) std::fputs("releasing a cuBLAS resource failed\n", stderr);
  }
};

// kg::Owner takes only functions that return a cudaError_t.
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

auto new_handle() {
  cublasHandle_t made = nullptr;
  check(cublasCreate(&made), "cublasCreate");
  return Owner<cublasHandle_t, cublasDestroy>{made};
}

auto layout(cudaDataType type, std::size_t rows, std::size_t columns) {
  cublasLtMatrixLayout_t made = nullptr;
  check(cublasLtMatrixLayoutCreate(&made, type, rows, columns, static_cast<std::int64_t>(rows)),
        "cublasLtMatrixLayoutCreate");
  return Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>{made};
}

auto fast_product_with_transposed_left() {
  cublasLtMatmulDesc_t made = nullptr;
  check(cublasLtMatmulDescCreate(&made, CUBLAS_COMPUTE_32F, CUDA_R_32F), "cublasLtMatmulDescCreate");
  Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product{made};
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    check(cublasLtMatmulDescSetAttribute(made, attribute, &value, sizeof value),
          "cublasLtMatmulDescSetAttribute");
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  return product;
}

class Cublas {
 public:
  // cuBLAS is column-major, in which our c = a * b' reads c = b' * a.
  template <class In>
  void multiply(const kernels::Gemm<In>& problem, Unit unit, cudaStream_t stream) {
    using Sum = std::conditional_t<std::is_integral_v<In>, std::int32_t, float>;
    const Sum one = 1;
    const Sum zero = 0;
    const auto m = static_cast<int>(problem.shape.m);
    const auto n = static_cast<int>(problem.shape.n);
    const auto k = static_cast<int>(problem.shape.k);
    check(cublasSetStream(handle_.get(), stream), "cublasSetStream");
    check(cublasSetWorkspace(handle_.get(), workspace_.data(), workspace_.bytes()), "cublasSetWorkspace");
    check(cublasGemmEx(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, problem.b, data_type<In>(), k,
                       problem.a, data_type<In>(), k, &zero, problem.c, data_type<kernels::GemmOutput<In>>(),
                       n, compute_type<In>(unit), CUBLAS_GEMM_DEFAULT),
          "cublasGemmEx");
  }

  void multiply_fp8(const kernels::Gemm<__nv_fp8_e4m3>& problem, cudaStream_t stream) {
    const auto [m, n, k] = problem.shape;
    const float one = 1;
    const float zero = 0;
    const auto c = layout(CUDA_R_16BF, n, m);
    // A cuBLAS handle holds one for cuBLASLt, and may stand for it.
    check(cublasLtMatmul(reinterpret_cast<cublasLtHandle_t>(handle_.get()),
                         fast_product_with_transposed_left().get(), &one, problem.b,
                         layout(CUDA_R_8F_E4M3, k, n).get(), problem.a, layout(CUDA_R_8F_E4M3, k, m).get(),
                         &zero, problem.c, c.get(), problem.c, c.get(), nullptr, workspace_.data(),
                         workspace_.bytes(), stream),
          "cublasLtMatmul");
  }

 private:
  // What cuBLAS wants on Hopper to choose among all its kernels.
  kg::DeviceBuffer<std::byte> workspace_{std::size_t{32} << 20U};
  Owner<cublasHandle_t, cublasDestroy> handle_ = new_handle();
};

}  // namespace

template <class In>
workloads::Multiplier<In> cublas(Unit unit) {
  kg::require(unit == Unit::fp32 || kernels::tensor_cores_take<In>(), kernels::kNeedsSm80);
  return {
      [library = std::make_shared<Cublas>(), unit](const kernels::Gemm<In>& problem, cudaStream_t stream) {
        library->multiply(problem, unit, stream);
      },
      unit};
}

workloads::Multiplier<__nv_fp8_e4m3> cublas_fp8() {
  kg::require(kernels::tensor_cores_take<__nv_fp8_e4m3>(), kernels::kNeedsSm90a);
  return {std::bind_front(&Cublas::multiply_fp8, std::make_shared<Cublas>()), Unit::tensor_cores};
}

}  // namespace peers

#else

workloads::Multiplier<__nv_fp8_e4m3> peers::cublas_fp8() {
  throw kg::Unsupported{"this toolkit came without cuBLAS"};
}

template <class In>
workloads::Multiplier<In> peers::cublas(workloads::Unit /*unit*/) {
  throw kg::Unsupported{"this toolkit came without cuBLAS"};
}

#endif

template workloads::Multiplier<float> peers::cublas(workloads::Unit);
template workloads::Multiplier<__half> peers::cublas(workloads::Unit);
template workloads::Multiplier<__nv_bfloat16> peers::cublas(workloads::Unit);
template workloads::Multiplier<std::int8_t> peers::cublas(workloads::Unit);
