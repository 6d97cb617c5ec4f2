// Device buffers for tests: guard bands on both sides, poisoned outputs, and inputs checked for change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernelgate/check/compare.hpp"
#include "kernelgate/check/values.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kg {

struct Layout {
  std::string name{};       // NOLINT(readability-redundant-member-init): may be left out of a braced list
  std::size_t offset = 0;   // elements past a 256-byte boundary
  std::size_t columns = 0;  // lets a failure give rows and columns
  // Elements from the start of one row to the next. The padding between rows is guarded, and does not count
  // in the size or in any index.
  std::size_t pitch = 0;
};

namespace detail {

enum class Role : std::uint8_t { input, output, in_out, scratch };

class GuardedMemory;

// What the typed buffers share. Buffers stay where they were built, which lets kg::run find a workload's.
class Buffer {
 public:
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::size_t size() const { return count_; }
  // In elements. Without padding, it is the number of columns.
  [[nodiscard]] std::size_t pitch() const;
  // For use without kg::run, after the kernel: the guard bands are whole and an input is unchanged.
  [[nodiscard]] Check intact() const;
  // For use without kg::run: queues a return to the state at construction.
  void reset(cudaStream_t stream);

  [[nodiscard]] Array as_array(std::size_t samples) const;

 protected:
  Buffer(Role role, ElementType type, std::size_t count, const Layout& layout);
  Buffer(Role role, ElementType type, std::size_t count, const Layout& layout, const Uniform& values);
  Buffer(Role role, ElementType type, std::size_t count, const Layout& layout, const void* values);

  [[nodiscard]] void* address() const;
  [[nodiscard]] std::uint64_t initial_bits(std::size_t index, unsigned lane = 0) const;
  void read(std::size_t first, std::size_t count, void* destination) const;

 private:
  std::size_t count_;
  std::unique_ptr<GuardedMemory> memory_;
};

template <class T>
class TypedBuffer : public Buffer {
 public:
  // What the device holds, after waiting for it.
  [[nodiscard]] std::vector<T> download() const { return download(0, size()); }
  [[nodiscard]] std::vector<T> download(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    read(first, count, values.data());
    return values;
  }

 protected:
  using Buffer::Buffer;
};

template <class T, Role BufferRole>
class FilledBuffer : public TypedBuffer<T> {
 public:
  FilledBuffer(std::size_t count, const Uniform& values, const Layout& layout = {})
      : TypedBuffer<T>(BufferRole, element_type<T>(), count, layout, values) {}
  explicit FilledBuffer(const std::vector<T>& values, const Layout& layout = {})
      : TypedBuffer<T>(BufferRole, element_type<T>(), values.size(), layout, values.data()) {}

  // The element that the kernel is given, computed on the host. Safe from several threads.
  T operator[](std::size_t index) const {
    constexpr ElementType kType = element_type<T>();
    // T may have no default constructor.
    union Storage {
      Storage() {}  // NOLINT(modernize-use-equals-default): that would be deleted for such a T
      T value;
    } element;
    for (unsigned lane = 0; lane < kType.lanes; ++lane) {
      const std::uint64_t bits = this->initial_bits(index, lane);
      std::memcpy(reinterpret_cast<char*>(&element) + std::size_t{lane} * kType.bytes, &bits, kType.bytes);
    }
    return element.value;
  }
  // The same as a double; of a vector or a complex number, one lane.
  [[nodiscard]] double value(std::size_t index, unsigned lane = 0) const {
    static_assert(element_type<T>().form != ElementType::Form::opaque, "a struct has no single value");
    return decode(element_type<T>(), this->initial_bits(index, lane));
  }
  // All of them.
  [[nodiscard]] std::vector<T> host() const {
    std::vector<T> values(this->size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = (*this)[i];
    return values;
  }
};

template <class T, Role BufferRole>
class PoisonedBuffer : public TypedBuffer<T> {
 public:
  explicit PoisonedBuffer(std::size_t count, const Layout& layout = {})
      : TypedBuffer<T>(BufferRole, element_type<T>(), count, layout) {}
  [[nodiscard]] T* device() { return static_cast<T*>(this->address()); }
};

}  // namespace detail

// The kernel may only read it.
template <class T>
class Input : public detail::FilledBuffer<T, detail::Role::input> {
 public:
  using detail::FilledBuffer<T, detail::Role::input>::FilledBuffer;
  [[nodiscard]] const T* device() const { return static_cast<const T*>(this->address()); }
};

// The kernel updates it in place. It is filled again, untimed, before each run.
template <class T>
class InOut : public detail::FilledBuffer<T, detail::Role::in_out> {
 public:
  using detail::FilledBuffer<T, detail::Role::in_out>::FilledBuffer;
  [[nodiscard]] T* device() { return static_cast<T*>(this->address()); }
};

// Holds poison until the kernel writes it.
template <class T>
using Output = detail::PoisonedBuffer<T, detail::Role::output>;

// An Output that is no result: checks of determinism and equivalence ignore it.
template <class T>
using Scratch = detail::PoisonedBuffer<T, detail::Role::scratch>;

// Waits for the device, then compares. `reference` is a container, or a function of the index that is called
// from several threads at once. When sampling, the whole output is still searched for unwritten elements.
template <class T, class Source>
Check compare(const detail::TypedBuffer<T>& actual, const Source& reference, const Tolerance& tolerance,
              const CompareOptions& options = {}) {
  return detail::compare_typed<T>(actual.as_array(detail::samples_to_take(options)), reference, tolerance,
                                  options);
}

// The same for one member of each struct: kg::compare(out, &Particle::mass, reference, kg::Ulps{2}).
template <class T, class Member, class Source>
Check compare(const detail::TypedBuffer<T>& actual, Member T::* member, const Source& reference,
              const Tolerance& tolerance, const CompareOptions& options = {}) {
  const T sample{};
  const auto offset =
      reinterpret_cast<const char*>(&(sample.*member)) - reinterpret_cast<const char*>(&sample);
  return detail::compare_typed<Member>(
      detail::member_array(actual.as_array(detail::samples_to_take(options)), element_type<Member>(),
                           static_cast<std::size_t>(offset)),
      reference, tolerance, options);
}

}  // namespace kg
