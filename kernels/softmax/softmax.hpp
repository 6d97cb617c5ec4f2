// Softmax over each row. The row's maximum is subtracted first, so no exponential overflows. -infinity masks
// an element; a row of nothing else has no softmax, and gives NaN. `in` and `out` may be the same array.
//
//   three_passes  reads the row for its maximum, again for its sum, and again to write it
//   online        finds both in one pass, by rescaling the sum whenever the maximum grows; for long rows
//   in_registers  reads the row once, 16 bytes at a time, and keeps it: the traffic of a copy
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace kernels {

struct Softmax {
  const float* in;
  float* out;
  std::size_t rows;
  std::size_t columns;
};

// In registers if the rows fit, and otherwise online.
void softmax(const Softmax& problem, cudaStream_t stream);

inline constexpr unsigned kSoftmaxThreads = 256;
void softmax_three_passes(const Softmax& problem, cudaStream_t stream);
void softmax_online(const Softmax& problem, cudaStream_t stream);

inline constexpr std::size_t kLongestRowInRegisters = 16384;
// Throws std::invalid_argument for longer rows.
void softmax_in_registers(const Softmax& problem, cudaStream_t stream);

std::vector<double> softmax_reference(std::vector<double> row);

// Bounds the relative error of every variant, for rows whose finite values lie within `spread` of each other.
double softmax_error_bound(std::size_t columns, double spread);

}  // namespace kernels
