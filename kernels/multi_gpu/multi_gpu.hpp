// Diffusion on a plate whose rows are split over a list of devices, each with a stream of its own.
//
// In a step, every value becomes the mean of its four neighbours; beyond an edge it stands in for the
// neighbour itself. So after each step, neighbouring slabs must swap the rows at their border.
//   through the host  borders go to pinned memory, the host waits for all devices, and they go out again
//   peer copies       borders go straight to the neighbour, which waits on an event; the host never waits
//
// The list may name a device more than once, which runs all of this on one card.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernelgate/cuda/handles.hpp"

namespace kernels {

struct Plate {
  std::size_t rows;
  std::size_t columns;
};

enum class BorderExchange : std::uint8_t { through_host, peer_copies };

class SplitDiffusion {
 public:
  // Devices beyond the number of rows stay idle. Peer access is turned on where the cards allow it, and stays
  // on.
  SplitDiffusion(Plate plate, const std::vector<int>& devices);
  ~SplitDiffusion();
  SplitDiffusion(const SplitDiffusion&) = delete;
  SplitDiffusion& operator=(const SplitDiffusion&) = delete;

  // `in`, `out` and `stream` belong to the device that was current at construction. All work is ordered on
  // `stream`.
  void run(const float* in, float* out, unsigned steps, BorderExchange exchange, cudaStream_t stream) const;

 private:
  struct Slab;

  void scatter(const float* in, cudaStream_t stream) const;
  void exchange_through_host(unsigned step) const;
  void exchange_by_peer_copies(unsigned step) const;
  void gather(float* out, unsigned step, cudaStream_t stream) const;

  int home_;
  kg::Event started_{cudaEventDisableTiming};
  std::vector<Slab> slabs_;
};

// One step for `count` rows from `first` on, of a plate that is on the current device.
void diffuse_rows(const float* in, float* out, Plate plate, std::size_t first, std::size_t count,
                  cudaStream_t stream);

std::vector<float> diffusion_reference(std::vector<float> values, Plate plate, unsigned steps);

}  // namespace kernels
