#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>

namespace workloads {

// For a reference that costs as much for one element as for its whole row. kg::compare asks for neighbouring
// elements from each of its threads, so each thread keeps the row that it computed last.
template <class Compute>
class LastRow {
 public:
  explicit LastRow(Compute compute) : compute_(std::move(compute)) {}

  const auto& operator[](std::size_t row) const {
    thread_local std::optional<std::pair<std::size_t, std::size_t>> held;
    thread_local decltype(compute_(row)) values;
    if (held != std::pair{identity_, row}) {
      values = compute_(row);
      held = {identity_, row};
    }
    return values;
  }

 private:
  static inline std::atomic<std::size_t> built;
  std::size_t identity_ = built++;
  Compute compute_;
};

}  // namespace workloads
