#pragma once

#include <cfloat>
#include <kernelgate/workload.hpp>

#include "softmax/softmax.hpp"
#include "workloads/last_row.hpp"

namespace workloads {

using SoftmaxKernel = void (*)(const kernels::Softmax&, cudaStream_t);

// `in` gives the values that the kernel was given, by index.
template <class Out, class In>
kg::Check compare_with_softmax(const Out& out, const In& in, std::size_t columns, double spread) {
  const LastRow rows{[&](std::size_t row) {
    std::vector<double> values(columns);
    for (std::size_t i = 0; i < columns; ++i) values[i] = in[row * columns + i];
    return kernels::softmax_reference(values);
  }};
  // Results below the least normal float lose their relative precision.
  return kg::compare(
      out, [&](std::size_t i) { return rows[i / columns][i % columns]; },
      kg::Near{FLT_MIN, kernels::softmax_error_bound(columns, spread)});
}

struct Softmax {
  SoftmaxKernel kernel;
  std::size_t rows;
  std::size_t columns;
  kg::Uniform values{-8, 8};
  std::size_t in_offset = 0;
  std::size_t out_offset = 0;
  kg::Input<float> in{rows * columns, values, {"in", in_offset, columns}};
  kg::Output<float> out{rows * columns, {"out", out_offset, columns}};

  void launch(cudaStream_t stream) { kernel({in.device(), out.device(), rows, columns}, stream); }
  [[nodiscard]] kg::Check verify() const {
    return compare_with_softmax(out, in, columns, values.high - values.low);
  }
  [[nodiscard]] kg::Work work() const { return {2 * rows * columns * sizeof(float), 0}; }
};

}  // namespace workloads
