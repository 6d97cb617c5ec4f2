#pragma once

#include <chrono>

#include "kernelgate/cuda/handles.hpp"

namespace kg {

// Keeps a stream waiting behind a spinning kernel, so that the host can queue work before any of it starts.
// The spin always ends: on release(), on destruction, or at its time limit.
class StreamHold {
 public:
  StreamHold();
  ~StreamHold();
  StreamHold(const StreamHold&) = delete;
  StreamHold& operator=(const StreamHold&) = delete;

  // The stream of the previous hold must have been synchronised.
  void hold(cudaStream_t stream, std::chrono::nanoseconds limit);
  void release() noexcept;
  // Whether the last hold ended at its limit. Read it after synchronising the stream.
  [[nodiscard]] bool timed_out() const;

 private:
  struct Flags {
    int released;
    int timed_out;
  };
  [[nodiscard]] volatile Flags& flags() const { return *flags_.data(); }

  PinnedBuffer<Flags> flags_;
};

}  // namespace kg
