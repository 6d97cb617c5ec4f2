// Blocks are small, so that an SM holds two, and one multiplies while the other takes its exponentials. A T4
// has the shared memory for two only with heads of width 64.
#include "attention/products.cuh"
#include "common/compiled.hpp"
#include "kernelgate/cuda/error.hpp"
#include "kernelgate/resources.hpp"

namespace kernels {
namespace {

using namespace portable;

template <int Width>
struct Shared {
  QueryRows<Width> queries;
  Tile<Width> keys;
  Tile<Width> values;
};

__host__ __device__ constexpr int shared_bytes_for(int architecture, int width) {
  return (kQueries + 2 * keys_for(architecture, width)) * width * sizeof(__half);
}

template <int Width>
__global__ void __launch_bounds__(kThreads) attend_by_mma(Attention problem, Sequence sequence) {
  static_assert(sizeof(Shared<Width>) == shared_bytes_for(kArchitecture, Width));
  KERNELGATE_DYNAMIC_SHARED_BYTES(sizeof(Shared<Width>));
  Shared<Width>& shared = dynamic_shared<Shared<Width>>();
  const WarpWork<Width> work{problem, sequence};
  // The values are fetched during the product with the keys, and the next keys during that with the values.
  Loader<Tile<Width>, kThreads> loader;
  loader.fetch(shared.keys, work.keys(), 0);
  work.load_queries(shared.queries);

  OnlineSoftmax<Width> softmax[kStrips];
  Strips<Width> out{};
  for (int first_key = 0; first_key < work.key_tiles() * kKeys<Width>; first_key += kKeys<Width>) {
    loader.land(shared.keys);
    __syncthreads();
    loader.fetch(shared.values, work.values(), first_key);
    Strips<kKeys<Width>> scores{};
    add_scores<Width>(scores, shared.queries, shared.keys);
    // Through registers this stalls until the values have come, so there it is left as late as it can be.
    const auto turn_to_values = [&] {
      loader.land(shared.values);
      __syncthreads();
      loader.fetch(shared.keys, work.keys(), first_key + kKeys<Width>);
    };
    if constexpr (has_async_copies(kArchitecture)) turn_to_values();

    work.mask(scores, first_key);
    bool outgrown = false;
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) outgrown |= softmax[strip].is_outgrown_by(scores[strip]);
    if (__any_sync(kAllLanes, outgrown)) {
#pragma unroll
      for (int strip = 0; strip < kStrips; ++strip) {
        softmax[strip].move_shift();
        softmax[strip].correct(out[strip]);
      }
    }

    if constexpr (!has_async_copies(kArchitecture)) turn_to_values();
#pragma unroll
    for (int strip = 0; strip < kStrips; ++strip) softmax[strip].weigh(scores[strip]);
    add_weighted_values<Width>(out, scores, shared.values);
  }
  abandon_fetches();
#pragma unroll
  for (int strip = 0; strip < kStrips; ++strip) softmax[strip].normalise(out[strip]);
  work.write(out);
}

}  // namespace

void attention_mma(const Attention& problem, cudaStream_t stream) {
  if (!has_work(problem)) return;
  const auto kernel = problem.shape.width == 64 ? attend_by_mma<64> : attend_by_mma<128>;
  const int shared_bytes = shared_bytes_for(compiled_architecture(), static_cast<int>(problem.shape.width));
  KG_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  kernel<<<query_tiles_of(problem.shape, kQueries), kThreads, shared_bytes, stream>>>(
      problem, Sequence{problem.shape});
  KG_CUDA(cudaGetLastError());
}

}  // namespace kernels
