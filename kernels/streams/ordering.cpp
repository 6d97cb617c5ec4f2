#include <algorithm>
#include <stdexcept>

#include "streams/streams.hpp"

namespace kernels {
namespace {

int highest_priority() {
  int lowest = 0;
  int highest = 0;
  KG_CUDA(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  return highest;
}

}  // namespace

Churn Churn::part(std::size_t which, std::size_t parts) const {
  const std::size_t first = count * which / parts;
  return {
      .in = in + first, .out = out + first, .count = count * (which + 1) / parts - first, .rounds = rounds};
}

std::uint32_t churn_reference(std::uint32_t word, std::size_t rounds) {
  for (; rounds > 0; --rounds) {
    word ^= word / 32768;
    word = word * 2246822519U + 1;
  }
  return word;
}

SideStreams::SideStreams(std::size_t count, unsigned flags, int priority) {
  if (count == 0) throw std::invalid_argument("there must be at least one side stream");
  for (std::size_t i = 0; i < count; ++i) streams_.emplace_back(flags, priority);
}

// A wait refers to the record before it, so one event serves them all.
void SideStreams::order(cudaStream_t from, cudaStream_t to) const {
  event_.record(from);
  event_.block(to);
}

void SideStreams::fork(cudaStream_t from) const {
  event_.record(from);
  for (const kg::Stream& side : streams_) event_.block(side.get());
}

void SideStreams::join(cudaStream_t into) const {
  for (const kg::Stream& side : streams_) order(side.get(), into);
}

void relay(const Churn& work, unsigned legs, Handover handover, const SideStreams& sides,
           cudaStream_t stream) {
  cudaStream_t previous = stream;
  for (unsigned leg = 0; leg < legs; ++leg) {
    cudaStream_t next = handover == Handover::default_stream && leg % 2 == 1 ? cudaStreamLegacy : sides[leg];
    if (handover == Handover::host_waits) {
      KG_CUDA(cudaStreamSynchronize(previous));
    } else if (handover == Handover::events || leg == 0) {
      sides.order(previous, next);
    }
    churn({.in = leg == 0 ? work.in : work.out, .out = work.out, .count = work.count, .rounds = work.rounds},
          next);
    previous = next;
  }
  sides.order(previous, stream);
}

void churn_in_parts(const Churn& work, std::size_t parts, const SideStreams& sides, cudaStream_t stream) {
  if (parts == 0) throw std::invalid_argument("there must be at least one part");
  sides.fork(stream);
  for (std::size_t i = 0; i < parts; ++i) churn(work.part(i, parts), sides[i]);
  sides.join(stream);
}

UrgentWork::UrgentWork(bool high_priority)
    : side_(1, cudaStreamNonBlocking, high_priority ? highest_priority() : 0) {}

void UrgentWork::launch(const Churn& bulk, const Churn& urgent, cudaStream_t stream) const {
  started_.record(stream);
  churn(bulk, stream);
  started_.block(side_[0]);
  churn(urgent, side_[0]);
  done_.record(side_[0]);
  done_.block(stream);
}

void Collector::take_piece(void* collector) noexcept {
  auto& self = *static_cast<Collector*>(collector);
  const std::size_t words = std::min(self.staging_.size(), self.collected_.size() - self.taken_);
  std::copy_n(self.staging_.data(), words, self.collected_.data() + self.taken_);
  self.taken_ += words;
}

void Collector::launch(const Churn& work, bool with_callbacks, cudaStream_t stream) {
  if (staging_.size() == 0) throw std::invalid_argument("a piece must hold at least one word");
  collected_.assign(work.count, 0);
  taken_ = 0;
  for (std::size_t first = 0; first < work.count; first += staging_.size()) {
    const std::size_t words = std::min(staging_.size(), work.count - first);
    churn({.in = work.in + first, .out = work.out + first, .count = words, .rounds = work.rounds}, stream);
    KG_CUDA(cudaMemcpyAsync(staging_.data(), work.out + first, words * sizeof(std::uint32_t),
                            cudaMemcpyDeviceToHost, stream));
    if (with_callbacks) {
      KG_CUDA(cudaLaunchHostFunc(stream, take_piece, this));
    } else {
      KG_CUDA(cudaStreamSynchronize(stream));
      take_piece(this);
    }
  }
}

}  // namespace kernels
