#include "check/fences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "check/notice.hpp"
#include "check/poison_runs.hpp"
#include "kernelgate/cuda/device.hpp"

namespace kg::detail {
namespace {

// Addresses cost nothing. This is as far as a 32-bit index of doubles reaches.
constexpr std::size_t kUnmappedBytes = std::size_t{32} << 30U;
// Each side's padding is one piece of memory, mapped again and again.
constexpr std::size_t kPaddingBytes = std::size_t{1} << 30U;
constexpr std::size_t kLeastPieceBytes = kPaddingBytes / 4;
// As cudaMalloc's, which textures rely on.
constexpr std::size_t kAllocationAlignment = 512;

constexpr const char* kKeptAddress =
    "stray accesses beyond the guard bands of some buffers, because they are on another card, or launch() "
    "uses "
    "an address that was kept from earlier";

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

// A launch against a fence would end the process's use of the GPU, and could only say the same less exactly.
bool is_explained(const Check& check) {
  constexpr std::array kCauses{Fault::cuda_error,        Fault::write_before_start, Fault::write_past_end,
                               Fault::read_before_start, Fault::read_past_end,      Fault::nothing_checked};
  return std::ranges::any_of(kCauses, [&](Fault fault) { return check.has(fault); });
}

}  // namespace

// It lives as long as any buffer in it.
struct Fences::Middle {
  Middle(std::size_t bytes, std::size_t margin, std::size_t granule)
      : addresses(bytes + 2 * margin, granule), memory(bytes), begin(addresses.begin() + margin) {}

  AddressRange addresses;
  PhysicalMemory memory;
  std::byte* begin;
  Mapping mapping{begin, memory};
};

Fences::Fences(const Workload& workload) {
  std::vector<GuardedMemory*> buffers = GuardedMemory::candidates_for(workload);
  std::erase_if(buffers, [](const GuardedMemory* buffer) { return !buffer->can_visit(); });
  if (buffers.empty()) return;
  KG_CUDA(cudaDeviceSynchronize());
  try {
    const std::size_t granule = mapping_granule();
    if (granule == 0) throw Unsupported{"the card has no virtual memory calls"};
    build(buffers, granule);
  } catch (const std::runtime_error& error) {
    take_down();
    not_checked(fmt::format("stray accesses beyond the guard bands, because {}", error.what()));
    return;
  }
  std::byte* place = middle_->begin;
  for (GuardedMemory* buffer : buffers) {
    if (!buffer->can_move()) continue;
    buffer->move_to({middle_, place});
    place += round_up(buffer->bytes_with_guards(), kAllocationAlignment);
  }
}

void Fences::build(const std::vector<GuardedMemory*>& buffers, std::size_t granule) {
  const OwnAllocations own;
  std::size_t middle_bytes = 1;
  std::size_t piece_bytes = kLeastPieceBytes;
  for (const GuardedMemory* buffer : buffers) {
    if (buffer->can_move()) middle_bytes += round_up(buffer->bytes_with_guards(), kAllocationAlignment);
    piece_bytes = std::max(piece_bytes, buffer->bytes_with_guards());
  }
  middle_bytes = round_up(middle_bytes, granule);
  piece_bytes = round_up(piece_bytes, granule);
  // The workload may allocate too.
  kg::require(middle_bytes + piece_bytes <= free_device_bytes() / 2, "too little memory is free");

  const std::size_t padding_bytes = round_up(kPaddingBytes, piece_bytes);
  middle_ =
      std::make_shared<Middle>(middle_bytes, round_up(kUnmappedBytes, granule) + padding_bytes, granule);
  front_ = middle_->begin - padding_bytes;
  back_ = middle_->begin + middle_bytes + padding_bytes;
  const PhysicalMemory& piece = padding_.emplace(piece_bytes);
  for (std::size_t done = 0; done < padding_bytes; done += piece_bytes) {
    paddings_.emplace_back(front_ + done, piece);
    paddings_.emplace_back(back_ - done - piece_bytes, piece);
  }
  allow_access(front_, static_cast<std::size_t>(back_ - front_));
}

void Fences::take_down() {
  paddings_.clear();
  padding_.reset();
  middle_.reset();
}

Check Fences::check(Rig& rig) {
  Check check;
  try {
    check = run_under_each_poison(rig);
  } catch (const CudaError& error) {
    if (error.code() != cudaErrorIllegalAddress) throw;
    return Check::fail(
        Fault::cuda_error,
        fmt::format("a stray access went too far to say from which buffer; look for an index that "
                    "wraps or is not initialised. {}",
                    error.what()));
  }
  if (!is_explained(check)) check = against_each_fence(rig) & check;
  take_down();
  return check;
}

Check Fences::against_each_fence(Rig& rig) const {
  for (GuardedMemory* buffer : rig.buffers()) {
    if (!buffer->can_visit()) {
      not_checked(kKeptAddress);
    } else if (middle_) {
      for (const Side side : {Side::back, Side::front}) {
        Check check = against(side, *buffer, rig);
        if (!check.ok()) return check;
      }
    }
  }
  rig.execute(rig.all(Shade::nan));  // so that the buffers hold results again
  return Check::pass();
}

Check Fences::against(Side side, GuardedMemory& buffer, Rig& rig) const {
  const std::size_t gap =
      rig.workload().any_alignment ? 0 : gap_to_fence(side, buffer.offset_bytes(), buffer.bytes());
  // A workload that kept an address from its first launch goes on using the usual place.
  buffer.arm({}, nullptr);
  KG_CUDA(cudaStreamSynchronize(nullptr));
  const std::uint64_t at_home = buffer.fingerprint_with_guards();
  const Visit visit{buffer, side == Side::front ? front_ + gap : back_ - gap - buffer.bytes()};
  try {
    rig.execute(rig.all(Shade::nan));
    if (buffer.is_known_by_an_old_address() || buffer.fingerprint_with_guards() != at_home)
      not_checked(kKeptAddress);
    return Check::pass();
  } catch (const std::exception& error) {
    // A library may have put the fault in its own words.
    const cudaError_t state = cudaDeviceSynchronize();
    const Check broken = catching_cuda_errors([&] {
      check_cuda(state, "a launch in the workload", __FILE__, __LINE__);
      return Check::pass();
    });
    const std::string where = (side == Side::front ? "before " : "after ") + buffer.name();
    if (state == cudaErrorIllegalAddress) {
      return Check::fail(
          side == Side::front ? Fault::access_before_start : Fault::access_past_end,
          fmt::format("a launch faults when the memory {} is unmapped, so it reads or writes there, "
                      "even if the value goes unused",
                      where));
    }
    if (!broken.ok()) return broken.within("with unmapped memory right " + where);
    not_checked(
        fmt::format("stray accesses beyond some guard bands, because the launch refused a buffer beside "
                    "unmapped memory: {}",
                    error.what()));
    return Check::pass();
  }
}

}  // namespace kg::detail
