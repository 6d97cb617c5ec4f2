#include "attention/attention.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "attention/checks.hpp"
#include "common/alignment.hpp"
#include "common/compiled.hpp"
#include "common/launch_shape.hpp"

namespace kernels {

bool has_work(const Attention& problem) {
  const AttentionShape& shape = problem.shape;
  if (shape.width != 64 && shape.width != 128) {
    throw std::invalid_argument(fmt::format("the width of a head is {}, and must be 64 or 128", shape.width));
  }
  // Both are counted in int, with room to run a tile past the end.
  constexpr std::size_t kMost = std::size_t{1} << 30U;
  if (std::max(shape.heads, shape.tokens) > kMost) {
    throw std::invalid_argument(
        fmt::format("{} heads of {} tokens: the limit on each is {}", shape.heads, shape.tokens, kMost));
  }
  if (!rows_are_aligned(problem.q) || !rows_are_aligned(problem.k) || !rows_are_aligned(problem.v) ||
      !rows_are_aligned(problem.out)) {
    throw std::invalid_argument("q, k, v and the output must each start on a 16-byte boundary");
  }
  return shape.heads != 0 && shape.tokens != 0;
}

unsigned query_tiles_of(const AttentionShape& shape, std::size_t queries) {
  return blocks_for(shape.heads * blocks_for(shape.tokens, queries), 1);
}

void attention(const Attention& problem, cudaStream_t stream) {
  if (compiled_with_wgmma()) {
    attention_wgmma(problem, stream);
  } else {
    attention_mma(problem, stream);
  }
}

}  // namespace kernels
