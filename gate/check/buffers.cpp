#include "kernelgate/check/buffers.hpp"

#include "check/allocations.hpp"
#include "check/guarded_memory.hpp"
#include "kernelgate/cuda/device.hpp"

namespace kg::detail {
namespace {

void wait_for(const GuardedMemory& memory) {
  memory.touch();
  const DeviceScope scope{memory.device()};
  KG_CUDA(cudaDeviceSynchronize());
}

template <class... Arguments>
std::unique_ptr<GuardedMemory> guarded(const Arguments&... arguments) {
  const OwnAllocations own;
  return std::make_unique<GuardedMemory>(arguments...);
}

}  // namespace

Buffer::Buffer(Role role, ElementType type, std::size_t count, const Layout& layout)
    : Buffer(role, type, count, layout, nullptr) {}

Buffer::Buffer(Role role, ElementType type, std::size_t count, const Layout& layout, const Uniform& values)
    : count_(count), memory_(guarded(this, role, type, count, layout, values, nullptr)) {}

Buffer::Buffer(Role role, ElementType type, std::size_t count, const Layout& layout, const void* values)
    : count_(count), memory_(guarded(this, role, type, count, layout, std::nullopt, values)) {}

Buffer::~Buffer() = default;

std::size_t Buffer::pitch() const {
  return memory_->pitch();
}

Check Buffer::intact() const {
  wait_for(*memory_);
  return GuardedMemory::intact({memory_.get()});
}

void Buffer::reset(cudaStream_t stream) {
  memory_->touch();
  memory_->arm({}, stream);
}

Array Buffer::as_array(std::size_t samples) const {
  wait_for(*memory_);
  return memory_->as_array(samples);
}

void* Buffer::address() const {
  memory_->touch();
  return memory_->give_address();
}

std::uint64_t Buffer::initial_bits(std::size_t index, unsigned lane) const {
  memory_->touch();
  return memory_->initial_bits(index, lane);
}

void Buffer::read(std::size_t first, std::size_t count, void* destination) const {
  wait_for(*memory_);
  memory_->read(first, count, destination);
}

}  // namespace kg::detail
