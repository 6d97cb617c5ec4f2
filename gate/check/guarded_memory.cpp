#include "check/guarded_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "kernelgate/cuda/device.hpp"

namespace kg::detail {
namespace {

// Room for a whole stray block of 1,024 threads with 32 bytes each.
constexpr std::size_t kGuardBytes = std::size_t{32} << 10U;

std::vector<GuardedMemory*>& live_buffers() {
  thread_local std::vector<GuardedMemory*> buffers;
  return buffers;
}

std::string display_name(Role role, ElementType type, std::size_t count, const Layout& layout,
                         std::size_t number) {
  constexpr std::array kRoles{"input", "output", "in-out", "scratch"};
  const std::string label = layout.name.empty() ? fmt::format("#{}", number + 1) : layout.name;
  return fmt::format("{} {} ({}[{}])", kRoles.at(static_cast<std::size_t>(role)), label, type_name(type),
                     count);
}

Pattern generator(ElementType type, const Uniform& values, std::size_t number) {
  validate(type, values);
  const std::uint64_t sequence = values.sequence ? ~*values.sequence : number;
  return {type, true, random_bits(mix(seed()), sequence), values.low, values.high};
}

std::size_t pitch_of(const Layout& layout, std::size_t count) {
  if (layout.pitch == 0 || count == 0) return layout.pitch == 0 ? layout.columns : layout.pitch;
  if (layout.columns == 0 || layout.pitch < layout.columns || count % layout.columns != 0 ||
      layout.pitch > SIZE_MAX / (count / layout.columns)) {
    throw std::invalid_argument(fmt::format("{} elements do not make rows of {} columns at a pitch of {}",
                                            count, layout.columns, layout.pitch));
  }
  return layout.pitch;
}

std::shared_ptr<std::byte> allocate(std::size_t count, std::size_t margin_lanes, ElementType type) {
  if (count > (SIZE_MAX / type.bytes - margin_lanes) / type.lanes) {
    throw std::length_error(fmt::format("{} elements are too many", count));
  }
  const auto memory =
      std::make_shared<DeviceBuffer<std::byte>>((count * type.lanes + margin_lanes) * type.bytes);
  return {memory, memory->data()};
}

}  // namespace

std::function<std::size_t(Role, ElementType)>& extra_offset() {
  thread_local std::function<std::size_t(Role, ElementType)> ask;
  return ask;
}

std::size_t& buffers_built() {
  thread_local std::size_t count = 0;
  return count;
}

GuardedMemory::GuardedMemory(const void* owner, Role role, ElementType type, std::size_t count,
                             const Layout& layout, const std::optional<Uniform>& generated,
                             const void* listed)
    : owner_(owner),
      role_(role),
      type_(type),
      count_(count),
      columns_(layout.columns),
      pitch_(pitch_of(layout, count)),
      number_(live_buffers().empty() ? 0 : buffers_built()),
      name_(display_name(role, type, count, layout, number_)),
      device_(current_device()),
      back_lanes_(under_sanitizer() ? 0 : kGuardBytes / type.bytes),
      front_lanes_(back_lanes_ +
                   (layout.offset + (extra_offset() ? extra_offset()(role, type) : 0)) * type.lanes),
      allocation_(allocate(count + padding_count(), front_lanes_ + back_lanes_, type)) {
  if (generated) {
    sweep_ = generated->sweep;
    generated_ = ordinary_ = generator(type, *generated, number_);
  }
  if (listed != nullptr && count != 0) {
    const auto* bytes = static_cast<const std::byte*>(listed);
    listed_.assign(bytes, bytes + count * type.size());
    listed_on_device_ = DeviceBuffer<std::byte>{listed_.size()};
    KG_CUDA(cudaMemcpy(listed_on_device_.data(), listed, listed_.size(), cudaMemcpyHostToDevice));
  }
  arm({}, nullptr);
  KG_CUDA(cudaStreamSynchronize(nullptr));
  buffers_built() = number_ + 1;
  live_buffers().push_back(this);
}

GuardedMemory::~GuardedMemory() {
  std::erase(live_buffers(), this);
}

bool GuardedMemory::is_member_of(const Workload& workload) const {
  const std::less<> before;
  const void* end = static_cast<const std::byte*>(workload.address) + workload.bytes;
  return !before(owner_, workload.address) && before(owner_, end);
}

std::vector<GuardedMemory*> GuardedMemory::candidates_for(const Workload& workload) {
  std::vector<GuardedMemory*> candidates;
  for (GuardedMemory* buffer : live_buffers()) {
    const bool member = buffer->is_member_of(workload);
    if (member || !buffer->member_of_workload_) candidates.push_back(buffer);
    buffer->member_of_workload_ = buffer->member_of_workload_ || member;
  }
  return candidates;
}

std::byte* GuardedMemory::give_address() {
  // Relaxed, since wall-clock benchmarks time this.
  address_given_.store(true, std::memory_order_relaxed);
  if (visited_ != nullptr) asked_on_its_visit_.store(true, std::memory_order_relaxed);
  if (!AddressLoan::is_open()) address_kept_.store(true, std::memory_order_relaxed);
  return body();
}

bool GuardedMemory::can_visit() const {
  return !address_kept_ && device_ == current_device();
}

void GuardedMemory::move_to(std::shared_ptr<std::byte> allocation) {
  KG_CUDA(cudaMemcpy(allocation.get(), allocation_.get(), bytes_with_guards(), cudaMemcpyDeviceToDevice));
  KG_CUDA(cudaStreamSynchronize(nullptr));
  allocation_ = std::move(allocation);
}

void GuardedMemory::queue(cudaStream_t stream, const Launch& work) const {
  if (device_ == current_device()) {
    work(stream);
    return;
  }
  // The stream belongs to another device.
  const DeviceScope scope{device_};
  work(nullptr);
  KG_CUDA(cudaStreamSynchronize(nullptr));
}

Region GuardedMemory::elements_at(std::byte* place) const {
  return {place, lanes(), has_padding() ? columns_ * type_.lanes : 0, pitch_ * type_.lanes};
}

Region GuardedMemory::padding_at(std::byte* place) const {
  if (!has_padding()) return {};
  return {place + columns_ * type_.size(), padding_count() * type_.lanes, (pitch_ - columns_) * type_.lanes,
          pitch_ * type_.lanes};
}

void GuardedMemory::copy_in(const void* source, cudaStream_t stream) const {
  if (!has_padding()) {
    KG_CUDA(cudaMemcpyAsync(body(), source, bytes(), cudaMemcpyDefault, stream));
    return;
  }
  const std::size_t row_bytes = columns_ * type_.size();
  KG_CUDA(cudaMemcpy2DAsync(body(), pitch_ * type_.size(), source, row_bytes, row_bytes, count_ / columns_,
                            cudaMemcpyDefault, stream));
}

Pattern GuardedMemory::body_poison() const {
  return poison(type_, shades_.body, role_ == Role::output ? kOutputMark : kScratchMark);
}

Pattern GuardedMemory::ordinary_draw(std::uint64_t draw) const {
  Pattern pattern = ordinary_;
  if (draw != 0) pattern.key = random_bits(mix(pattern.key), draw);
  return pattern;
}

void GuardedMemory::arm(const BufferShades& shades, cudaStream_t stream) {
  shades_ = shades;
  queue(stream, [&](cudaStream_t on) {
    fill(padding_at(body()), guard(shades.back), on);
    if (visited_ != nullptr) return;
    fill(front_guard(), guard(shades.front), on);
    fill(back_guard(), guard(shades.back), on);
  });
  if (is_poisoned()) {
    spoil(stream);
  } else {
    refill(stream);
  }
}

void GuardedMemory::refill(cudaStream_t stream) {
  queue(stream, [&](cudaStream_t on) {
    if (generated_) fill(elements(), *generated_, on);
    if (!listed_.empty()) copy_in(listed_on_device_.data(), on);
  });
}

void GuardedMemory::spoil(cudaStream_t stream) {
  if (under_sanitizer()) return;
  if (is_poisoned() || !is_integer(type_)) {
    queue(stream, [&](cudaStream_t on) { fill(elements(), body_poison(), on); });
  } else if (generated_) {
    queue(stream, [&](cudaStream_t on) { fill(elements(), ordinary_draw(~std::uint64_t{0}), on); });
  } else {
    // Listed integers and structs may be indices or counts, for which zero is the safest wrong value.
    queue(stream, [&](cudaStream_t on) { fill(elements(), {.type = type_, .random = false, .key = 0}, on); });
  }
}

Check GuardedMemory::intact(const std::vector<GuardedMemory*>& buffers) {
  for (const GuardedMemory* buffer : buffers) buffer->queue_scans_for_damage();
  Check check = Check::pass();
  for (const GuardedMemory* buffer : buffers) check &= buffer->damage_found();
  return check;
}

void GuardedMemory::queue_scans_for_damage() const {
  const DeviceScope scope{device_};
  const bool must_keep_its_values = role_ == Role::input && generated_;
  queue_scans({{front_guard(), guard(shades_.front)},
               {back_guard(), guard(shades_.back)},
               {padding_at(home()), guard(shades_.back)},
               {must_keep_its_values ? elements_at(home()) : Region{}, generated_.value_or(Pattern{})}},
              scan_slots_.data());
}

Check GuardedMemory::damage_found() const {
  const DeviceScope scope{device_};
  std::array<Scan, kScansForDamage> scans;
  KG_CUDA(cudaMemcpy(scans.data(), scan_slots_.data(), scan_slots_.bytes(), cudaMemcpyDeviceToHost));
  const auto& [front, back, padding, values] = scans;
  const Check guards = guards_intact(front, back, padding);
  return role_ == Role::input ? guards & input_unchanged(generated_ ? values : changes_to_the_listed())
                              : guards;
}

Check GuardedMemory::guards_intact(const Scan& front, const Scan& back, const Scan& padding) const {
  const auto whole = [&](std::size_t lanes) { return (lanes + type_.lanes - 1) / type_.lanes; };
  Check check = Check::pass();
  if (front.differing != 0) {
    check &= Check::fail(Fault::write_before_start,
                         fmt::format("{}: underrun by {} elements ({} written)", name_,
                                     whole(front_lanes_ - front.first_differing), whole(front.differing)));
  }
  if (back.differing != 0) {
    check &= Check::fail(Fault::write_past_end,
                         fmt::format("{}: overrun by {}{} elements ({} written); check the index guard",
                                     name_, back.last_differing + 1 == back_lanes_ ? "at least " : "",
                                     whole(back.last_differing + 1), whole(back.differing)));
  }
  if (padding.differing != 0) {
    check &= Check::fail(
        Fault::write_past_end,
        fmt::format("{}: {} elements of padding were written, the first after row {}; check the pitch", name_,
                    whole(padding.differing), padding.first_differing / type_.lanes / (pitch_ - columns_)));
  }
  return check;
}

Scan GuardedMemory::changes_to_the_listed() const {
  // Fresh memory for the whole of a large input would cost more than its copy.
  constexpr std::size_t kPartBytes = std::size_t{4} << 20U;
  const std::size_t most = std::clamp<std::size_t>(count_, 1, kPartBytes / type_.size() + 1);
  std::vector<std::byte> now(most * type_.size());
  Scan changes;
  for (std::size_t first = 0; first < count_; first += most) {
    const std::size_t count = std::min(most, count_ - first);
    read(first, count, now.data());
    const std::byte* listed = &listed_[first * type_.size()];
    if (std::memcmp(now.data(), listed, count * type_.size()) == 0) continue;
    for (std::size_t lane = 0; lane < count * type_.lanes; ++lane) {
      if (load_lane(type_, &now[lane * type_.bytes]) == load_lane(type_, listed + lane * type_.bytes))
        continue;
      if (changes.differing++ == 0) changes.first_differing = first * type_.lanes + lane;
    }
  }
  return changes;
}

Check GuardedMemory::input_unchanged(const Scan& changes) const {
  return expect(
      changes.differing == 0,
      fmt::format("{}: {} elements were overwritten, the first at [{}]", name_,
                  (changes.differing + type_.lanes - 1) / type_.lanes, changes.first_differing / type_.lanes),
      Fault::input_changed);
}

Scan GuardedMemory::scan_for_poison() const {
  const DeviceScope scope{device_};
  return scan(elements_at(home()), body_poison(), scan_slots_.data());
}

std::uint64_t GuardedMemory::fingerprint_with_poison() const {
  const Scan found = scan_for_poison();
  return found.first_matching == Scan::kNone ? found.fingerprint : mix(found.fingerprint) ^ body_poison().key;
}

std::uint64_t GuardedMemory::fingerprint_with_guards() const {
  const DeviceScope scope{device_};
  return scan({allocation_.get(), bytes_with_guards() / type_.bytes}, body_poison(), scan_slots_.data())
      .fingerprint;
}

std::vector<std::byte> GuardedMemory::save() const {
  std::vector<std::byte> saved(count_ * type_.size());
  read(0, count_, saved.data());
  return saved;
}

void GuardedMemory::restore(const std::vector<std::byte>& saved) const {
  if (saved.empty()) return;
  const DeviceScope scope{device_};
  copy_in(saved.data(), nullptr);
  KG_CUDA(cudaStreamSynchronize(nullptr));
}

void GuardedMemory::read(std::size_t first, std::size_t count, void* destination) const {
  if (first > count_ || count > count_ - first) {
    throw std::out_of_range(fmt::format("{} has no {} elements from [{}]", name_, count, first));
  }
  if (count == 0) return;
  const std::size_t size = type_.size();
  if (!has_padding()) {
    KG_CUDA(cudaMemcpy(destination, home() + first * size, count * size, cudaMemcpyDeviceToHost));
    return;
  }
  // The rest of one row, then whole rows, then the start of one more.
  for (std::size_t done = 0; done < count;) {
    const std::size_t column = (first + done) % columns_;
    const std::size_t width = std::min(columns_ - column, count - done);
    const std::size_t rows = width == columns_ ? (count - done) / columns_ : 1;
    KG_CUDA(cudaMemcpy2D(static_cast<std::byte*>(destination) + done * size, width * size,
                         home() + ((first + done) / columns_ * pitch_ + column) * size, pitch_ * size,
                         width * size, rows, cudaMemcpyDeviceToHost));
    done += rows * width;
  }
}

Array GuardedMemory::as_array(std::size_t samples) const {
  Array array;
  array.name = name_;
  array.type = type_;
  array.count = count_;
  array.columns = columns_;
  array.buffer = this;
  array.read = [this](std::size_t first, std::size_t count, void* destination) {
    read(first, count, destination);
  };
  if (is_poisoned()) {
    array.poison = body_poison().key;
    const std::size_t unwritten = count_ > samples ? scan_for_poison().first_matching : Scan::kNone;
    if (unwritten != Scan::kNone) array.must_include.push_back(unwritten / type_.lanes);
  }
  return array;
}

std::uint64_t GuardedMemory::initial_bits(std::size_t index, unsigned lane) const {
  if (index >= count_) throw std::out_of_range(fmt::format("{} has no element [{}]", name_, index));
  if (lane >= type_.lanes) throw std::out_of_range(fmt::format("{} has no lane {}", name_, lane));
  const std::size_t place = index * type_.lanes + lane;
  return generated_ ? generated_->at(place) : load_lane(type_, &listed_[place * type_.bytes]);
}

}  // namespace kg::detail
