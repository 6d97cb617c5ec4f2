#pragma once

#include <kernelgate/workload.hpp>

#include "attention/attention.hpp"
#include "workloads/last_row.hpp"
#include "workloads/sampling.hpp"

namespace workloads {

enum class Attend : std::uint8_t { unfused, mma, wgmma, best };

struct Attention {
  Attend variant;
  kernels::AttentionShape shape;
  // Of q and k. These give logits with a deviation of 4/3. ci/attention_peers.py draws the same.
  kg::Uniform values = kg::AnyFinite{-2, 2};
  kg::Input<__half> q{shape.elements(), values, {"q", 0, shape.width}};
  kg::Input<__half> k{shape.elements(), values, {"k", 0, shape.width}};
  kg::Input<__half> v{shape.elements(), kg::AnyFinite{-2, 2}, {"v", 0, shape.width}};
  kg::Scratch<float> scores{variant == Attend::unfused ? shape.scores() : 0, {"scores"}};
  kg::Output<__half> out{shape.elements(), {"out", 0, shape.width}};

  void launch(cudaStream_t stream) {
    const kernels::Attention problem{q.device(), k.device(), v.device(), out.device(), shape};
    switch (variant) {
      case Attend::unfused: kernels::attention_unfused(problem, scores.device(), stream); break;
      case Attend::mma: kernels::attention_mma(problem, stream); break;
      case Attend::wgmma: kernels::attention_wgmma(problem, stream); break;
      case Attend::best: kernels::attention(problem, stream); break;
    }
  }

  [[nodiscard]] kg::Check verify() const {
    return compare(
        [](std::size_t, double reference, double bound) { return kg::Reference{reference, bound}; });
  }

  // Compares the output with expected(index, reference value, error bound).
  template <class Expected>
  [[nodiscard]] kg::Check compare(Expected expected) const {
    // Faster than computing them again. The kit checks that the kernel left its inputs alone.
    const std::vector<__half> queries = q.download();
    const std::vector<__half> keys = k.download();
    const std::vector<__half> weighed = v.download();
    const LastRow rows{[&](std::size_t row) {
      return kernels::attention_reference({queries.data(), keys.data(), weighed.data(), nullptr, shape},
                                          row / shape.tokens, row % shape.tokens);
    }};
    const auto reference = [&](std::size_t i) {
      const kernels::AttentionRow& row = rows[i / shape.width];
      return expected(i, row.values[i % shape.width], row.bounds[i % shape.width]);
    };
    return kg::compare(out, reference, kg::Scaled{1}, costly_reference(out.size(), shape.tokens, 1U << 26U));
  }

  // Two products. A causal one counts half of each, as is usual.
  [[nodiscard]] kg::Work work() const { return {0, (shape.causal ? 2 : 4) * shape.scores() * shape.width}; }
};

}  // namespace workloads
