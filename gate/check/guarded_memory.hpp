// One allocation laid out as front guard, elements, back guard.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/device_scan.hpp"
#include "check/poison.hpp"
#include "check/value_trials.hpp"
#include "kernelgate/check/buffers.hpp"
#include "kernelgate/check/workload.hpp"

namespace kg::detail {

// Layout::offset counts from a multiple of this.
constexpr std::size_t kLayoutAlignment = 256;

// While one lives, the addresses that this thread asks for are taken to be for one launch, and not to be
// kept.
class AddressLoan {
 public:
  AddressLoan() { ++open_loans(); }
  ~AddressLoan() { --open_loans(); }
  AddressLoan(const AddressLoan&) = delete;
  AddressLoan& operator=(const AddressLoan&) = delete;

  static bool is_open() { return open_loans() != 0; }

 private:
  static int& open_loans() {
    thread_local int count = 0;
    return count;
  }
};

struct BufferShades {
  Shade front = Shade::nan;
  Shade back = Shade::nan;
  Shade body = Shade::nan;
};

class GuardedMemory {
 public:
  // `owner` is the address of the public buffer. Inputs are given `generated` or `listed` values.
  GuardedMemory(const void* owner, Role role, ElementType type, std::size_t count, const Layout& layout,
                const std::optional<Uniform>& generated, const void* listed);
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  // The live buffers that a workload may use: its members, and those that are not known to be members of
  // another workload.
  static std::vector<GuardedMemory*> candidates_for(const Workload& workload);
  [[nodiscard]] bool is_member_of(const Workload& workload) const;

  // The public buffer reports each use, from any thread.
  void touch() const {
    if (!was_touched()) touched_.store(true, std::memory_order_relaxed);
  }
  [[nodiscard]] bool was_touched() const { return touched_.load(std::memory_order_relaxed); }
  void forget_touches() { touched_ = false; }

  // body(), for the user.
  [[nodiscard]] std::byte* give_address();
  // Whether nobody has learnt its address, and whether nobody has kept it. Never on another device.
  [[nodiscard]] bool can_move() const { return can_visit() && !address_given_; }
  [[nodiscard]] bool can_visit() const;
  // Moves it for good, contents and all, to memory with room for bytes_with_guards().
  void move_to(std::shared_ptr<std::byte> allocation);
  // Puts the elements at `place`, with neither guards nor contents, until a call with null. Meanwhile it can
  // be armed and launched on. What is read or inspected is still its usual place.
  void visit(std::byte* place) {
    visited_ = place;
    asked_on_its_visit_ = false;
  }
  // Whether someone who once asked for its address has not asked again since the visit began.
  [[nodiscard]] bool is_known_by_an_old_address() const { return address_given_ && !asked_on_its_visit_; }

  // Queues fresh guard bands, and poison or the initial values between them.
  void arm(const BufferShades& shades, cudaStream_t stream);
  // Queues the initial values again.
  void refill(cudaStream_t stream);
  // Queues wrong values over the elements, even an input's. They are poison, unless they may be indices.
  void spoil(cudaStream_t stream);

  // Whether its values were declared with one of the words that let the kit change them.
  [[nodiscard]] bool may_vary() const { return sweep_.patterns != Values::none; }
  // These three are for such a buffer. The new values reach the device with the next arm() or refill().
  [[nodiscard]] SweptBuffer as_swept() const { return {name_, lanes(), ordinary_, sweep_}; }
  void use_values(const Pattern& pattern) { generated_ = pattern; }
  void use_draw(std::uint64_t draw) { generated_ = ordinary_draw(draw); }

  // These expect an idle device.
  [[nodiscard]] static Check intact(const std::vector<GuardedMemory*>& buffers);
  [[nodiscard]] Scan scan_for_poison() const;
  [[nodiscard]] std::uint64_t fingerprint_with_guards() const;
  // Of its elements, the unwritten ones too.
  [[nodiscard]] std::uint64_t fingerprint_with_poison() const;
  void read(std::size_t first, std::size_t count, void* destination) const;
  [[nodiscard]] std::vector<std::byte> save() const;
  void restore(const std::vector<std::byte>& saved) const;

  [[nodiscard]] Array as_array(std::size_t samples) const;
  [[nodiscard]] std::uint64_t initial_bits(std::size_t index, unsigned lane) const;
  [[nodiscard]] std::byte* body() const { return visited_ != nullptr ? visited_ : home(); }
  [[nodiscard]] std::size_t offset_bytes() const { return front_lanes_ * type_.bytes; }
  [[nodiscard]] std::size_t bytes_with_guards() const {
    return (front_lanes_ + back_lanes_) * type_.bytes + bytes();
  }
  // With the padding of its rows.
  [[nodiscard]] std::size_t bytes() const { return (count_ + padding_count()) * type_.size(); }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t pitch() const { return pitch_; }
  [[nodiscard]] bool has_padding() const { return padding_count() != 0; }
  [[nodiscard]] Region elements() const { return elements_at(body()); }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Role role() const { return role_; }
  [[nodiscard]] bool is_result() const { return role_ == Role::output || role_ == Role::in_out; }
  [[nodiscard]] bool is_poisoned() const { return role_ == Role::output || role_ == Role::scratch; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int device() const { return device_; }

 private:
  [[nodiscard]] std::size_t lanes() const { return count_ * type_.lanes; }
  [[nodiscard]] std::size_t padding_count() const {
    return pitch_ == columns_ || count_ == 0 ? 0 : count_ / columns_ * (pitch_ - columns_);
  }
  [[nodiscard]] std::byte* home() const { return allocation_.get() + offset_bytes(); }
  [[nodiscard]] Region front_guard() const { return {allocation_.get(), front_lanes_}; }
  [[nodiscard]] Region back_guard() const { return {home() + bytes(), back_lanes_}; }
  [[nodiscard]] Region elements_at(std::byte* place) const;
  [[nodiscard]] Region padding_at(std::byte* place) const;
  // Queues a copy of all elements, from where they adjoin.
  void copy_in(const void* source, cudaStream_t stream) const;
  [[nodiscard]] Pattern guard(Shade shade) const { return poison(type_, shade, guard_mark(number_)); }
  [[nodiscard]] Pattern body_poison() const;
  [[nodiscard]] Pattern ordinary_draw(std::uint64_t draw) const;
  void queue_scans_for_damage() const;
  [[nodiscard]] Check damage_found() const;
  [[nodiscard]] Check guards_intact(const Scan& front, const Scan& back, const Scan& padding) const;
  [[nodiscard]] Scan changes_to_the_listed() const;
  [[nodiscard]] Check input_unchanged(const Scan& changes) const;
  void queue(cudaStream_t stream, const Launch& work) const;

  const void* owner_;
  bool member_of_workload_ = false;
  mutable std::atomic<bool> touched_ = false;
  std::atomic<bool> address_given_ = false;
  std::atomic<bool> address_kept_ = false;
  std::atomic<bool> asked_on_its_visit_ = false;
  Role role_;
  ElementType type_;
  std::size_t count_;
  std::size_t columns_;
  std::size_t pitch_;
  std::size_t number_;
  std::string name_;
  int device_;
  std::size_t back_lanes_;
  std::size_t front_lanes_;
  std::shared_ptr<std::byte> allocation_;
  std::byte* visited_ = nullptr;
  static constexpr std::size_t kScansForDamage = 4;
  DeviceBuffer<Scan> scan_slots_{kScansForDamage};
  BufferShades shades_;
  Sweep sweep_;
  Pattern ordinary_{};
  std::optional<Pattern> generated_;
  std::vector<std::byte> listed_;
  DeviceBuffer<std::byte> listed_on_device_;
};

// If set, each buffer that this thread builds asks it for further elements of offset.
std::function<std::size_t(Role, ElementType)>& extra_offset();

// Keeps a buffer at another place until the end of the scope.
class Visit {
 public:
  Visit(GuardedMemory& buffer, std::byte* place) : buffer_(buffer) { buffer_.visit(place); }
  ~Visit() { buffer_.visit(nullptr); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  GuardedMemory& buffer_;
};

// How many buffers this thread has built since it last had none. It decides their generated values.
std::size_t& buffers_built();

}  // namespace kg::detail
