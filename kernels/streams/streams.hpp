// Ordering and overlap. Every result here is the same whether or not anything really overlaps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernelgate/cuda/handles.hpp"

namespace kernels {

// Takes each word through `rounds` steps of a random number generator: as long a kernel as is wanted, on few
// threads.
struct Churn {
  const std::uint32_t* in;
  std::uint32_t* out;  // may be `in`
  std::size_t count;
  unsigned rounds;

  // One of `parts` nearly equal pieces.
  [[nodiscard]] Churn part(std::size_t which, std::size_t parts) const;
};
void churn(const Churn& work, cudaStream_t stream);
std::uint32_t churn_reference(std::uint32_t word, std::size_t rounds);

// Streams that take work from another stream and give it back, by events. A graph can capture that.
class SideStreams {
 public:
  explicit SideStreams(std::size_t count, unsigned flags = cudaStreamNonBlocking, int priority = 0);

  [[nodiscard]] std::size_t size() const { return streams_.size(); }
  // Any number picks one.
  [[nodiscard]] cudaStream_t operator[](std::size_t number) const { return streams_[number % size()].get(); }
  // What is queued on `to` from now on waits for what `from` holds now.
  void order(cudaStream_t from, cudaStream_t to) const;
  void fork(cudaStream_t from) const;
  void join(cudaStream_t into) const;

 private:
  std::vector<kg::Stream> streams_;
  kg::Event event_{cudaEventDisableTiming};
};

// Churns `legs` times over, each time on the next side stream.
//   host_waits      the host synchronises after each leg
//   events          each leg waits for the one before on the device
//   default_stream  odd legs run on the legacy default stream, which is ordered with all blocking streams by
//   itself;
//                   the side streams must be blocking
enum class Handover : std::uint8_t { host_waits, events, default_stream };
void relay(const Churn& work, unsigned legs, Handover handover, const SideStreams& sides,
           cudaStream_t stream);

// Churns `parts` pieces, each too small to fill the card, spread over the side streams. One stream runs them
// in a row.
void churn_in_parts(const Churn& work, std::size_t parts, const SideStreams& sides, cudaStream_t stream);

// A short kernel that arrives behind a long one. With a higher priority its blocks take the next free places;
// with the same, they wait until all of the long kernel's blocks have had theirs.
class UrgentWork {
 public:
  explicit UrgentWork(bool high_priority);
  void launch(const Churn& bulk, const Churn& urgent, cudaStream_t stream) const;
  // From the start of the last launch to the end of its urgent kernel. Waits for that.
  [[nodiscard]] double latency_seconds() const { return done_.seconds_since(started_); }

 private:
  SideStreams side_;
  kg::Event started_;
  kg::Event done_;
};

// Churns piece by piece, and collects each piece on the host, through one staging buffer.
//   with callbacks  a host function on the stream takes the piece, and the next copy waits for it to return
//   without         the host synchronises after each piece
class Collector {
 public:
  // For pieces of at most this many words.
  explicit Collector(std::size_t piece_words) : staging_(piece_words) {}
  // `collected` is complete, and in order, once the stream has been synchronised.
  void launch(const Churn& work, bool with_callbacks, cudaStream_t stream);
  [[nodiscard]] const std::vector<std::uint32_t>& collected() const { return collected_; }

 private:
  static void take_piece(void* collector) noexcept;

  kg::PinnedBuffer<std::uint32_t> staging_;
  std::vector<std::uint32_t> collected_;
  std::size_t taken_ = 0;
};

// product = left * right, row-major, through tiles in shared memory. `right` is square.
struct Product {
  const float* left;
  const float* right;
  float* product;
  std::size_t rows;
  std::size_t width;
};
void multiply(const Product& matrices, cudaStream_t stream);

// The same with `left` and the product in pinned host memory. Each chunk of rows is copied in, multiplied and
// copied out. With four side streams each stage has its own, and the stages of different chunks overlap. One
// chunk is the serial version.
struct HostProduct {
  const float* host_left;
  float* host_product;
  float* device_left;
  const float* right;
  float* device_product;
  std::size_t rows;
  std::size_t width;
};
void multiply_from_host(const HostProduct& matrices, std::size_t chunks, const SideStreams& sides,
                        cudaStream_t stream);

}  // namespace kernels
