#include <algorithm>
#include <stdexcept>
#include <string>

#include "kernelgate/cuda/device.hpp"
#include "multi_gpu/multi_gpu.hpp"

namespace kernels {
namespace {

void validate(const std::vector<int>& devices) {
  if (devices.empty()) throw std::invalid_argument("the list of devices is empty");
  const int visible = kg::device_count();
  for (const int device : devices) {
    if (device < 0 || device >= visible) {
      throw std::invalid_argument("there is no device " + std::to_string(device) + " among the " +
                                  std::to_string(visible) + " visible");
    }
  }
}

// Without access a peer copy still works, but the driver takes it through host memory.
void enable_peer_access(int from, int to) {
  int possible = 0;
  if (from != to) KG_CUDA(cudaDeviceCanAccessPeer(&possible, from, to));
  if (possible == 0) return;
  const kg::DeviceScope scope{from};
  const cudaError_t outcome = cudaDeviceEnablePeerAccess(to, 0);
  if (outcome == cudaErrorPeerAccessAlreadyEnabled) {
    static_cast<void>(cudaGetLastError());
  } else {
    kg::check_cuda(outcome, "cudaDeviceEnablePeerAccess", __FILE__, __LINE__);
  }
}

}  // namespace

// One device's rows, with a copy of the nearest row of each neighbour. Rows are numbered as in the whole
// plate. Everything is kept twice, for odd and even steps, so that a step never overwrites what the one
// before reads.
struct SplitDiffusion::Slab {
  struct Border {
    std::size_t row;        // of this slab
    std::size_t neighbour;  // the slab that needs it
    kg::PinnedBuffer<float> staging;
  };

  // Its device must be current.
  Slab(Plate plate, std::size_t index, std::size_t slabs)
      : first(plate.rows * index / slabs), end(plate.rows * (index + 1) / slabs), first_held(first) {
    if (index > 0) {
      borders.push_back({first, index - 1, kg::PinnedBuffer<float>{2 * plate.columns}});
      --first_held;
    }
    if (index + 1 < slabs) {
      borders.push_back({end - 1, index + 1, kg::PinnedBuffer<float>{2 * plate.columns}});
    }
    held = {.rows = end - first + borders.size(), .columns = plate.columns};
    values = kg::DeviceBuffer<float>{2 * held.rows * held.columns};
  }

  // Where a row is after `step` steps.
  [[nodiscard]] float* row(std::size_t number, unsigned step) const {
    return values.data() + (step % 2 * held.rows + number - first_held) * held.columns;
  }
  [[nodiscard]] float* staged(const Border& border, unsigned step) const {
    return border.staging.data() + step % 2 * held.columns;
  }
  [[nodiscard]] std::size_t row_bytes() const { return held.columns * sizeof(float); }

  int device = kg::current_device();
  std::size_t first;
  std::size_t end;
  std::size_t first_held;
  Plate held{};
  std::vector<Border> borders;
  kg::DeviceBuffer<float> values;
  kg::Stream stream;
  kg::Event done{cudaEventDisableTiming};
};

SplitDiffusion::SplitDiffusion(Plate plate, const std::vector<int>& devices) : home_(kg::current_device()) {
  validate(devices);
  const std::size_t count = plate.columns == 0 ? 0 : std::min(devices.size(), plate.rows);
  for (std::size_t i = 0; i < count; ++i) {
    for (const int partner : {home_, devices[i == 0 ? 0 : i - 1]}) {
      enable_peer_access(devices[i], partner);
      enable_peer_access(partner, devices[i]);
    }
    const kg::DeviceScope scope{devices[i]};
    slabs_.emplace_back(plate, i, count);
  }
}

SplitDiffusion::~SplitDiffusion() = default;

void SplitDiffusion::run(const float* in, float* out, unsigned steps, BorderExchange exchange,
                         cudaStream_t stream) const {
  scatter(in, stream);
  for (unsigned step = 0; step < steps; ++step) {
    if (step > 0 && exchange == BorderExchange::through_host) exchange_through_host(step);
    if (step > 0 && exchange == BorderExchange::peer_copies) exchange_by_peer_copies(step);
    for (const Slab& slab : slabs_) {
      const kg::DeviceScope scope{slab.device};
      diffuse_rows(slab.row(slab.first_held, step), slab.row(slab.first_held, step + 1), slab.held,
                   slab.first - slab.first_held, slab.end - slab.first, slab.stream.get());
    }
  }
  gather(out, steps, stream);
}

void SplitDiffusion::scatter(const float* in, cudaStream_t stream) const {
  started_.record(stream);
  for (const Slab& slab : slabs_) {
    started_.block(slab.stream.get());
    KG_CUDA(cudaMemcpyPeerAsync(slab.row(slab.first_held, 0), slab.device,
                                in + slab.first_held * slab.held.columns, home_,
                                slab.held.rows * slab.row_bytes(), slab.stream.get()));
  }
}

void SplitDiffusion::exchange_through_host(unsigned step) const {
  for (const Slab& slab : slabs_) {
    for (const Slab::Border& border : slab.borders) {
      KG_CUDA(cudaMemcpyAsync(slab.staged(border, step), slab.row(border.row, step), slab.row_bytes(),
                              cudaMemcpyDeviceToHost, slab.stream.get()));
    }
  }
  for (const Slab& slab : slabs_) slab.stream.synchronize();
  for (const Slab& slab : slabs_) {
    for (const Slab::Border& border : slab.borders) {
      const Slab& neighbour = slabs_[border.neighbour];
      KG_CUDA(cudaMemcpyAsync(neighbour.row(border.row, step), slab.staged(border, step), slab.row_bytes(),
                              cudaMemcpyHostToDevice, neighbour.stream.get()));
    }
  }
}

// The row that a copy overwrites was last read two steps ago, and the exchange in between waited for that.
void SplitDiffusion::exchange_by_peer_copies(unsigned step) const {
  for (const Slab& slab : slabs_) {
    for (const Slab::Border& border : slab.borders) {
      const Slab& neighbour = slabs_[border.neighbour];
      KG_CUDA(cudaMemcpyPeerAsync(neighbour.row(border.row, step), neighbour.device,
                                  slab.row(border.row, step), slab.device, slab.row_bytes(),
                                  slab.stream.get()));
    }
    slab.done.record(slab.stream.get());
  }
  for (const Slab& slab : slabs_) {
    for (const Slab::Border& border : slab.borders) slab.done.block(slabs_[border.neighbour].stream.get());
  }
}

void SplitDiffusion::gather(float* out, unsigned step, cudaStream_t stream) const {
  for (const Slab& slab : slabs_) {
    KG_CUDA(cudaMemcpyPeerAsync(out + slab.first * slab.held.columns, home_, slab.row(slab.first, step),
                                slab.device, (slab.end - slab.first) * slab.row_bytes(), slab.stream.get()));
    slab.done.record(slab.stream.get());
    slab.done.block(stream);
  }
}

}  // namespace kernels
