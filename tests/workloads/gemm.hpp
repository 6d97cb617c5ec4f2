#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <kernelgate/workload.hpp>
#include <random>

#include "common/compiled.hpp"
#include "gemm/gemm.hpp"
#include "workloads/sampling.hpp"

namespace workloads {

enum class Unit : std::uint8_t { fp32, tensor_cores };

// A way to multiply, ours or a peer's.
template <class In>
struct Multiplier {
  std::function<void(const kernels::Gemm<In>&, cudaStream_t)> launch;
  Unit unit;
};

inline Multiplier<float> fp32(void (*kernel)(const kernels::Gemm<float>&, cudaStream_t)) {
  return {kernel, Unit::fp32};
}

template <class In>
Multiplier<In> mma() {
  kg::require(kernels::tensor_cores_take<In>(), kernels::kNeedsSm80);
  return {kernels::gemm_mma<In>, Unit::tensor_cores};
}

template <class In>
Multiplier<In> wgmma() {
  kg::require(kernels::compiled_with_wgmma(), kernels::kNeedsSm90a);
  return {kernels::gemm_wgmma<In>, Unit::tensor_cores};
}

// With small whole numbers every product and sum is exact, so a single wrong term shows however long the sum.
enum class Values : std::uint8_t { random, whole };

template <class In>
kg::Input<In> matrix(std::size_t count, Values values, const kg::Layout& layout) {
  if (std::is_integral_v<In>) return {count, kg::AnyInRange{-128, 127}, layout};
  if (values == Values::random) return {count, kg::AnyFinite{-1, 1}, layout};
  std::mt19937_64 generator{kg::seed() + std::hash<std::string>{}(layout.name)};
  std::array<In, 7> choices{};
  for (std::size_t i = 0; i < choices.size(); ++i) choices.at(i) = static_cast<In>(static_cast<float>(i) - 3);
  std::vector<In> whole(count);
  // One draw has digits for several.
  constexpr std::size_t kDigits = 16;
  for (std::size_t i = 0, draw = 0; i < count; ++i, draw /= choices.size()) {
    if (i % kDigits == 0) draw = generator();
    whole[i] = choices.at(draw % choices.size());
  }
  return kg::Input<In>{whole, layout};
}

inline kg::CompareOptions samples_for(const kernels::GemmShape& shape) {
  return costly_reference(shape.m * shape.n, shape.k, 1U << 25U);
}

// In elements past a 256-byte boundary.
struct Offsets {
  std::size_t a = 0;
  std::size_t b = 0;
  std::size_t c = 0;
};

template <class In>
struct Gemm {
  static constexpr bool kIsFp8 = std::is_same_v<In, __nv_fp8_e4m3>;

  Multiplier<In> multiplier;
  kernels::GemmShape shape;
  Values values = Values::random;
  Offsets offsets{};
  kg::Input<In> a = matrix<In>(shape.m * shape.k, values, {"a", offsets.a, shape.k});
  kg::Input<In> b = matrix<In>(shape.n * shape.k, values, {"b", offsets.b, shape.k});
  kg::Output<kernels::GemmOutput<In>> c{shape.m * shape.n, {"c", offsets.c, shape.n}};

  void launch(cudaStream_t stream) { multiplier.launch({a.device(), b.device(), c.device(), shape}, stream); }

  [[nodiscard]] kg::Check verify() const {
    // Faster than computing them again. The kit checks that the kernel left its inputs alone.
    const std::vector<In> left = a.download();
    const std::vector<In> right = b.download();
    const auto reference = [&](std::size_t i) {
      const In* a_row = left.data() + i / shape.n * shape.k;
      const In* b_row = right.data() + i % shape.n * shape.k;
      const auto [value, magnitude] = kernels::dot_reference(a_row, b_row, shape.k);
      if constexpr (kIsFp8) {
        if (values == Values::random) {
          const double bound = kernels::fp8_error_bound(a_row, b_row, shape.k);
          return kg::Reference{value, bound + kg::unit_roundoff<__nv_bfloat16>() * (std::abs(value) + bound)};
        }
      }
      return kg::Reference{value, magnitude};
    };
    kg::Check each = kg::compare(c, reference, tolerance(), samples_for(shape));
    // In long sums the bound for FP8 is half of a typical result, but the errors of many do not all reach it.
    if (!kIsFp8 || shape.k < 2048) return each;
    return each & kg::compare(c, reference, kg::RelativeL2{0x1p-6}, samples_for(shape));
  }

  [[nodiscard]] kg::Work work() const { return {0, 2 * shape.m * shape.n * shape.k}; }

  [[nodiscard]] kg::Tolerance tolerance() const {
    if (std::is_integral_v<In> || values == Values::whole) return kg::Ulps{0};
    if (multiplier.unit == Unit::fp32) return kg::SumBound{shape.k};
    if (kIsFp8) return kg::Scaled{1};
    // Tensor Cores multiply exactly, but cut their sums off where other units round.
    constexpr double kStep = 0x1p-23;
    if (!std::is_same_v<In, float>) return kg::SumBound{shape.k, kStep};
    // TF32 first rounds each factor to 11 bits.
    return kg::Scaled{std::expm1(2 * 0x1p-11 + static_cast<double>(shape.k) * kStep)};
  }
};

// Floats in, floats out, and INT8 between them.
struct QuantizedGemm {
  kernels::GemmShape shape;
  kg::Uniform values = kg::AnyFinite{-3, 2};
  kg::Input<float> a{shape.m * shape.k, values, {"a", 0, shape.k}};
  kg::Input<float> b{shape.n * shape.k, values, {"b", 0, shape.k}};
  kg::Output<std::int8_t> a_levels{a.size(), {"a's levels", 0, shape.k}};
  kg::Output<std::int8_t> b_levels{b.size(), {"b's levels", 0, shape.k}};
  kg::Output<float> a_scales{shape.m, {"a's scales"}};
  kg::Output<float> b_scales{shape.n, {"b's scales"}};
  kg::Output<std::int32_t> sums{shape.m * shape.n, {"sums", 0, shape.n}};
  kg::Output<float> c{sums.size(), {"c", 0, shape.n}};

  void launch(cudaStream_t stream) {
    kernels::gemm_quantized(
        {a.device(), b.device(), c.device(), shape},
        {{a_levels.device(), a_scales.device()}, {b_levels.device(), b_scales.device()}, sums.device()},
        stream);
  }

  [[nodiscard]] kg::Check verify() const {
    const Side left{a.download(), a_levels.download(), a_scales.download()};
    const Side right{b.download(), b_levels.download(), b_scales.download()};
    const std::size_t k = shape.k;
    const auto exact_sum = [&](std::size_t i) {
      return kernels::dot_reference(left.levels.data() + i / shape.n * k,
                                    right.levels.data() + i % shape.n * k, k)
          .value;
    };
    // Exact up to the conversion to float and the two multiplications.
    const auto scaled_sum = [&](std::size_t i) {
      return exact_sum(i) * left.scales[i / shape.n] * right.scales[i % shape.n];
    };
    return left.verify(a_levels, a_scales, k) & right.verify(b_levels, b_scales, k) &
           kg::compare(sums, exact_sum, kg::Bitwise{}, samples_for(shape)) &
           kg::compare(c, scaled_sum, kg::Near{0x1p-149, std::expm1(3 * 0x1p-24)}, samples_for(shape));
  }

  [[nodiscard]] kg::Work work() const { return {0, 2 * shape.m * shape.n * shape.k}; }

  struct Side {
    std::vector<float> floats;
    std::vector<std::int8_t> levels;
    std::vector<float> scales;

    [[nodiscard]] kg::Check verify(const kg::Output<std::int8_t>& device_levels,
                                   const kg::Output<float>& device_scales, std::size_t k) const {
      const auto scale = [&](std::size_t row) {
        return kernels::scale_reference_of_row(floats.data() + row * k, k);
      };
      const auto level = [&](std::size_t i) { return kernels::quantize_reference(floats[i], scales[i / k]); };
      return kg::compare(device_scales, scale, kg::Bitwise{}) &
             kg::compare(device_levels, level, kg::Bitwise{});
    }
  };
};

}  // namespace workloads
