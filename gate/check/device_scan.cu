#include "check/device_scan.hpp"

#include <algorithm>

#include "kernelgate/cuda/device.hpp"

namespace kg::detail {
namespace {

constexpr unsigned kThreads = 256;

unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>((count + kThreads - 1) / kThreads, 2048));
}

__device__ std::size_t first_index() {
  return std::size_t{blockIdx.x} * kThreads + threadIdx.x;
}

template <class Word>
__device__ Word& lane_of(const Region& region, std::size_t i) {
  return static_cast<Word*>(
      region.data)[region.row == 0 ? i : i / region.row * region.pitch + i % region.row];
}

template <class Word>
__global__ void __launch_bounds__(kThreads) fill_kernel(Region region, Pattern pattern) {
  for (std::size_t i = first_index(); i < region.count; i += std::size_t{gridDim.x} * kThreads) {
    lane_of<Word>(region, i) = static_cast<Word>(pattern.at(i));
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    mask_kernel(Region region, std::uint64_t kept, std::uint64_t set) {
  for (std::size_t i = first_index(); i < region.count; i += std::size_t{gridDim.x} * kThreads) {
    lane_of<Word>(region, i) = static_cast<Word>((lane_of<Word>(region, i) & kept) | set);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads) scan_kernel(Region region, Pattern pattern, Scan* total) {
  Scan mine;
  for (std::size_t i = first_index(); i < region.count; i += std::size_t{gridDim.x} * kThreads) {
    const std::uint64_t bits = lane_of<Word>(region, i);
    if (bits == pattern.at(i)) {
      if (mine.first_matching == Scan::kNone) mine.first_matching = i;
    } else {
      if (mine.differing++ == 0) mine.first_differing = i;
      mine.last_differing = i;
      mine.fingerprint += random_bits(mix(bits + 1), i);
    }
  }
  if (mine.first_matching != Scan::kNone) atomicMin(&total->first_matching, mine.first_matching);
  if (mine.differing == 0) return;
  atomicAdd(&total->differing, mine.differing);
  atomicAdd(&total->fingerprint, mine.fingerprint);
  atomicMin(&total->first_differing, mine.first_differing);
  atomicMax(&total->last_differing, mine.last_differing);
}

__global__ void clear_scans_kernel(Scan* slots) {
  slots[threadIdx.x] = Scan{};
}

__global__ void __launch_bounds__(kThreads) fill_shared_kernel(std::uint32_t word, unsigned count) {
  extern __shared__ std::uint32_t shared_words[];
  volatile std::uint32_t* words = shared_words;
  for (unsigned i = threadIdx.x; i < count; i += kThreads) words[i] = word;
}

template <class Body>
void with_word_of(ElementType type, const Body& body) {
  switch (type.bytes) {
    case 1: body(std::uint8_t{}); break;
    case 2: body(std::uint16_t{}); break;
    case 4: body(std::uint32_t{}); break;
    default: body(std::uint64_t{});
  }
  KG_CUDA(cudaGetLastError());
}

}  // namespace

void fill(const Region& region, const Pattern& pattern, cudaStream_t stream) {
  if (region.count == 0) return;
  with_word_of(pattern.type, [&](auto word) {
    fill_kernel<decltype(word)><<<blocks_for(region.count), kThreads, 0, stream>>>(region, pattern);
  });
}

void mask_lanes(const Region& region, ElementType type, std::uint64_t kept, std::uint64_t set,
                cudaStream_t stream) {
  if (region.count == 0) return;
  with_word_of(type, [&](auto word) {
    mask_kernel<decltype(word)><<<blocks_for(region.count), kThreads, 0, stream>>>(region, kept, set);
  });
}

Scan scan(const Region& region, const Pattern& pattern, Scan* slot) {
  Scan result;
  if (region.count == 0) return result;
  queue_scans({{region, pattern}}, slot);
  KG_CUDA(cudaMemcpy(&result, slot, sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

void queue_scans(const std::vector<std::pair<Region, Pattern>>& scans, Scan* slots) {
  clear_scans_kernel<<<1, static_cast<unsigned>(scans.size())>>>(slots);
  KG_CUDA(cudaGetLastError());
  for (std::size_t i = 0; i < scans.size(); ++i) {
    const Region& region = scans[i].first;
    const Pattern& pattern = scans[i].second;
    if (region.count == 0) continue;
    with_word_of(pattern.type, [&](auto word) {
      scan_kernel<decltype(word)><<<blocks_for(region.count), kThreads>>>(region, pattern, slots + i);
    });
  }
}

void fill_shared_memory(std::uint32_t word, cudaStream_t stream) {
  // A block that takes all of an SM's shared memory has that SM to itself.
  const int bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const auto blocks = 2 * static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount));
  KG_CUDA(cudaFuncSetAttribute(fill_shared_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  fill_shared_kernel<<<blocks, kThreads, static_cast<std::size_t>(bytes), stream>>>(
      word, static_cast<unsigned>(bytes) / 4);
  KG_CUDA(cudaGetLastError());
}

}  // namespace kg::detail
