#include "check/rig.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "check/comparison_rules.hpp"
#include "check/notice.hpp"
#include "check/ownership.hpp"
#include "kernelgate/cuda/hold.hpp"

namespace kg::detail {

using namespace std::chrono_literals;

Rig::Rig(const Workload& workload, Purpose purpose)
    : watch_(purpose == Purpose::test ? std::make_unique<AllocationWatch>() : nullptr),
      workload_(workload),
      purpose_(purpose),
      buffers_(buffers_of(workload, purpose == Purpose::test)) {}

Shades Rig::all(Shade shade) const {
  return {std::vector<BufferShades>(buffers_.size(), {shade, shade, shade}), shade, shade};
}

bool Rig::changes_its_inputs() const {
  return workload_.reset || std::ranges::any_of(buffers_, [](const GuardedMemory* buffer) {
           return buffer->role() == Role::in_out;
         });
}

bool Rig::can_vary_inputs() const {
  return std::ranges::any_of(buffers_, &GuardedMemory::may_vary);
}

void Rig::draw_inputs(std::uint64_t draw, cudaStream_t stream) {
  for (GuardedMemory* buffer : buffers_) {
    if (!buffer->may_vary()) continue;
    buffer->use_draw(draw);
    buffer->refill(stream);
  }
}

void Rig::arm(const Shades& shades) {
  poison_allocations_with(shades.allocated);
  for (std::size_t i = 0; i < buffers_.size(); ++i) buffers_[i]->arm(shades.buffers[i], stream_.get());
  if (workload_.reset) workload_.reset(stream_.get());
}

// Queued right before the launch: shared memory is wiped whenever another process gets the GPU in between.
void Rig::poison_shared_memory(const Shades& shades) const {
  if (under_sanitizer()) return;
  const Pattern word = poison(element_type<std::uint32_t>(), shades.shared, kSharedMark);
  fill_shared_memory(static_cast<std::uint32_t>(word.key), stream_.get());
}

void Rig::finish_launch() {
  stream_.synchronize();
  KG_CUDA(cudaDeviceSynchronize());
  if (!allocated_) allocated_ = allocated_bytes();
}

bool Rig::take_growth() {
  const std::size_t now = allocated_bytes();
  return std::exchange(allocated_, now) < now;
}

void Rig::execute(const Shades& shades, const Launch& launch) {
  arm(shades);
  // Waiting keeps a kernel on the wrong stream from failing here by chance, and for the wrong reason.
  stream_.synchronize();
  poison_shared_memory(shades);
  launch(stream_.get());
  check_cuda(cudaGetLastError(), "a launch in the workload", __FILE__, __LINE__);
  finish_launch();
}

void Rig::execute_with_late_inputs(const Launch& launch) {
  // A workload that waits on the host sits out the whole limit, and code on the default stream often waits.
  const bool may_wait = workload_.waits_on_host || workload_.on_default_stream;
  StreamHold hold;
  // On a busy machine the hold can run out before the launch, and the inputs would then be in time.
  for (std::chrono::milliseconds limit = may_wait ? 20ms : 500ms;; limit *= 4) {
    for (GuardedMemory* buffer : buffers_) buffer->spoil(stream_.get());
    // Loading a kernel can wait for the device, which behind the hold would let the inputs arrive in time.
    poison_shared_memory(all(Shade::nan));
    stream_.synchronize();
    hold.hold(stream_.get(), limit);
    arm(all(Shade::nan));
    if (!hold.timed_out()) break;
    if (limit >= 80ms) {
      not_checked("work on the wrong stream, because the inputs could not be held back until the launch");
      break;
    }
  }
  poison_shared_memory(all(Shade::nan));
  launch(stream_.get());
  check_cuda(cudaGetLastError(), "a launch in the workload", __FILE__, __LINE__);
  if (!may_wait && hold.timed_out())
    not_checked(
        "work on the wrong stream after launch() had waited for the device, which let the inputs arrive");
  // Give stray work time to run: exactly on the default streams, roughly on streams of the workload's own.
  if (!workload_.on_default_stream) {
    KG_CUDA(cudaStreamSynchronize(cudaStreamLegacy));
    KG_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
  }
  std::this_thread::sleep_for(2ms);
  hold.release();
  finish_launch();
}

void Rig::reset(cudaStream_t stream) {
  for (GuardedMemory* buffer : buffers_) {
    if (buffer->role() == Role::in_out) buffer->refill(stream);
  }
  if (workload_.reset) workload_.reset(stream);
}

Check Rig::inspect() {
  ComparisonRules rules = RulesScope::current();
  rules.benchmark = purpose_ == Purpose::benchmark;
  // A sweep has other inputs, and the sanitizer would see reads of what is unwritten.
  const bool may_repeat = purpose_ == Purpose::test && rules.ordinary == nullptr && !under_sanitizer();
  const std::map<const void*, std::uint64_t> results = may_repeat ? large_results() : decltype(verified_){};
  if (results == verified_) {
    for (const auto& [buffer, contents] : results) rules.verified.insert(buffer);
  }
  const RulesScope scope{rules};
  Check check = workload_.verify();
  if (!check.ok() && check.findings().empty()) {
    return Check::fail(Fault::nothing_checked, "verify() compared nothing");
  }
  if (check.ok() && may_repeat) verified_ = results;
  return check & GuardedMemory::intact(buffers_);
}

std::map<const void*, std::uint64_t> Rig::large_results() const {
  const auto is_large = [](const GuardedMemory* buffer) {
    return buffer->is_result() && buffer->count() > 4 * kSamplesOfTheVerified;
  };
  if (std::ranges::none_of(buffers_, is_large)) return {};
  // The small ones count too, since the reference of one result may use another.
  std::map<const void*, std::uint64_t> results;
  for (const GuardedMemory* buffer : buffers_) {
    if (buffer->is_result()) results[buffer] = buffer->fingerprint_with_poison();
  }
  return results;
}

std::uint64_t Rig::fingerprint() const {
  std::uint64_t hash = 0;
  for (const GuardedMemory* buffer : buffers_) {
    if (buffer->is_result()) hash = mix(hash + buffer->scan_for_poison().fingerprint + 1);
  }
  return hash;
}

Check catching_cuda_errors(const std::function<Check()>& body) {
  try {
    return body();
  } catch (const CudaError& error) {
    return Check::fail(Fault::cuda_error, error.what());
  }
}

}  // namespace kg::detail
