#include "reduction/reduction.hpp"

#include <algorithm>
#include <vector>

#include "common/elementwise.hpp"
#include "reduction/passes.hpp"

namespace kernels {
namespace {

SumPass pass_of(SumVariant variant) {
  return variant == SumVariant::tree ? tree_pass() : vectors_pass();
}

// How many sums each pass leaves. The last leaves one.
std::vector<unsigned> sums_by_pass(std::size_t count, SumVariant variant) {
  std::vector<unsigned> sums;
  do {
    sums.push_back(std::max(blocks_for(count, pass_of(variant).piece), 1U));
    count = sums.back();
  } while (count > 1);
  return sums;
}

// Keeps the next pass's sums as well aligned as this one's.
std::size_t padded(std::size_t floats) {
  return std::size_t{blocks_for(floats, kFloatsPerVector)} * kFloatsPerVector;
}

}  // namespace

std::size_t sum_scratch_floats(std::size_t count, SumVariant variant) {
  std::size_t floats = 0;
  for (const unsigned sums : sums_by_pass(count, variant)) floats += sums > 1 ? padded(sums) : 0;
  return floats;
}

void sum(const float* in, std::size_t count, float* total, float* scratch, cudaStream_t stream,
         SumVariant variant) {
  for (const unsigned sums : sums_by_pass(count, variant)) {
    pass_of(variant).launch(in, count, sums > 1 ? scratch : total, sums, stream);
    if (sums == 1) return;
    in = scratch;
    count = sums;
    scratch += padded(sums);
  }
}

std::size_t sum_depth(std::size_t count, SumVariant variant) {
  return sums_by_pass(count, variant).size() * pass_of(variant).depth;
}

}  // namespace kernels
