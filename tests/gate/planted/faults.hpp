// Deliberately broken kernels, each with its correct twin. Stray accesses stay inside the guard bands.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace planted {

enum class Twin : std::uint8_t { correct, broken };

struct Arrays {
  const float* in;
  float* out;
  std::size_t count;
  cudaStream_t stream;
};

using Kernel = void (*)(Twin, const Arrays&);

inline constexpr unsigned kThreads = 256;

// out[i] = 2 * in[i]
void no_index_guard(Twin twin, const Arrays& arrays);
void guard_off_by_one(Twin twin, const Arrays& arrays);
void last_block_dropped(Twin twin, const Arrays& arrays);
void write_before_start(Twin twin, const Arrays& arrays);
void vector_tail_ignored(Twin twin, const Arrays& arrays);
void assumes_alignment(Twin twin, const Arrays& arrays);
void does_nothing(Twin twin, const Arrays& arrays);
void one_nan(Twin twin, const Arrays& arrays);
void input_overwritten(Twin twin, const Arrays& arrays);
void wrong_stream(Twin twin, const Arrays& arrays);
void ignored_launch_error(Twin twin, const Arrays& arrays);
void waits_inside_capture(Twin twin, const Arrays& arrays);
void harmless_stray_read(Twin twin, const Arrays& arrays);

// out[i] = 6 * in[i]
void wrong_fused_constant(Twin twin, const Arrays& arrays);

// out[i] = max(in[i - 1], in[i], in[i + 1]), of those that exist
void read_past_end(Twin twin, const Arrays& arrays);
void read_before_start(Twin twin, const Arrays& arrays);

// Reverses each run of kThreads elements. The count is a multiple of that.
void missing_barrier(Twin twin, const Arrays& arrays);

// out[0] = the sum of in
void non_atomic_sum(Twin twin, const Arrays& arrays);
void accumulator_not_cleared(Twin twin, const Arrays& arrays);
void uninitialised_shared(Twin twin, const Arrays& arrays);
void half_accumulator(Twin twin, const Arrays& arrays);

// out[r][c] = in[r][c] + r, on kThreads columns
void rows_and_columns_swapped(Twin twin, const Arrays& arrays);

// Adds 1 to every byte, in place.
void index_in_32_bits(Twin twin, std::uint8_t* bytes, std::size_t count, cudaStream_t stream);

// Solves x = x / 2 + 1 from 0, so that the residual after k steps is 2^-k. Writes {x, iterations, residual}.
void stops_one_step_early(Twin twin, float tolerance, float* report, cudaStream_t stream);
void misreports_its_residual(Twin twin, float tolerance, float* report, cudaStream_t stream);

}  // namespace planted
