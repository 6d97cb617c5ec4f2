#include "kernelgate/bench/timer.hpp"

#include <chrono>
#include <stdexcept>
#include <utility>

#include "bench/evict.hpp"
#include "kernelgate/cuda/device.hpp"

namespace kg {

const char* name_of(Mode mode) {
  if (mode == Mode::cold) return "cold";
  return mode == Mode::hot ? "hot" : "wall";
}

Timer::Timer(Mode mode, Launch launch, Launch reset, Launch vary)
    : mode_(mode),
      launch_(std::move(launch)),
      reset_(std::move(reset)),
      vary_(std::move(vary)),
      // Passing from one stream to another would add its latency to the time.
      stream_(launch_.target<OnDefaultStream>() != nullptr ? cudaStreamLegacy : own_stream_.get()) {
  if (mode_ == Mode::hot && reset_) {
    throw std::invalid_argument("hot mode launches back to back, so it cannot time work that needs a reset");
  }
  // Loading a kernel can wait for the device, which would never end behind a held stream.
  sample_on_host();
  if (mode_ == Mode::cold) {
    const auto l2_bytes = static_cast<std::size_t>(device_attribute(cudaDevAttrL2CacheSize));
    eviction_data_ = DeviceBuffer<uint4>{2 * l2_bytes / sizeof(uint4)};
    KG_CUDA(cudaMemsetAsync(eviction_data_.data(), 0, eviction_data_.bytes(), stream_));
  } else if (mode_ == Mode::hot) {
    many_launches_.emplace(Graph::capture([this](cudaStream_t stream) {
      for (int i = 0; i < kLaunchesPerHotSample; ++i) launch_(stream);
    }));
    sample_on_host();  // uploads the graph
  }
}

double Timer::sample() {
  if (mode_ == Mode::wall) return sample_on_host();
  return sample_on_device() / (mode_ == Mode::hot ? kLaunchesPerHotSample : 1);
}

void Timer::launch_as_timed(cudaStream_t stream) const {
  if (many_launches_) {
    many_launches_->launch(stream);
  } else {
    launch_(stream);
  }
}

void Timer::prepare() {
  if (vary_) vary_(stream_);
  if (reset_) reset_(stream_);
  if (eviction_data_.size() != 0) detail::evict_l2(eviction_data_.data(), eviction_data_.size(), stream_);
}

cudaStream_t Timer::prepare_and_wait() {
  prepare();
  KG_CUDA(cudaStreamSynchronize(stream_));
  return stream_;
}

double Timer::sample_on_device() {
  prepare();
  hold_.hold(stream_, std::chrono::seconds{2});
  start_.record(stream_);
  launch_as_timed(stream_);
  stop_.record(stream_);
  hold_.release();
  KG_CUDA(cudaGetLastError());
  KG_CUDA(cudaStreamSynchronize(stream_));
  if (hold_.timed_out()) {
    throw std::runtime_error(
        "the launch waited for the device, or queued more than a stream holds, so it cannot be timed behind "
        "a held "
        "stream; use wall mode (kWaitsOnHost)");
  }
  return stop_.seconds_since(start_);
}

double Timer::sample_on_host() {
  prepare_and_wait();
  const auto start = std::chrono::steady_clock::now();
  launch_as_timed(stream_);
  KG_CUDA(cudaGetLastError());
  KG_CUDA(cudaDeviceSynchronize());
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

}  // namespace kg
