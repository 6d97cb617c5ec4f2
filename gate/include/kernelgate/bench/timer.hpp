// Times GPU work. Usable alone: `for (auto _ : state) state.SetIterationTime(timer.sample());`
#pragma once

#include <cstdint>
#include <optional>

#include "kernelgate/cuda/handles.hpp"
#include "kernelgate/cuda/hold.hpp"

namespace kg {

enum class Mode : std::uint8_t {
  cold,  // one launch between events, with L2 evicted and the stream held until all is queued
  hot,   // many launches in one graph, for kernels too short for the events' resolution
  wall,  // the host's clock until the device is idle, for work that involves the host
};

const char* name_of(Mode mode);

class Timer {
 public:
  static constexpr int kLaunchesPerHotSample = 100;

  // `reset` is queued, untimed, before each sample. Construction launches once, which loads the kernels.
  // A kg::OnDefaultStream is timed on that stream.
  // `vary` is queued before `reset`, and may give the inputs new values in any mode.
  Timer(Mode mode, Launch launch, Launch reset = {}, Launch vary = {});

  // Seconds for one launch.
  double sample();
  // Queues exactly what a sample times.
  void launch_as_timed(cudaStream_t stream) const;
  // Does what comes before a sample, and waits for it. Returns the stream for the launch.
  cudaStream_t prepare_and_wait();

 private:
  void prepare();
  double sample_on_device();
  double sample_on_host();

  Mode mode_;
  Launch launch_;
  Launch reset_;
  Launch vary_;
  Stream own_stream_;
  cudaStream_t stream_;
  Event start_;
  Event stop_;
  StreamHold hold_;
  DeviceBuffer<uint4> eviction_data_;
  std::optional<GraphExec> many_launches_;
};

}  // namespace kg
