// What the passes through one range add up to.
#pragma once

#include <unordered_map>

#include "measure/sources/ranges.hpp"
#include "model/counts.hpp"

namespace kg::gate {

// Of the kernel whose text this is.
std::string symbol_in(const std::string& text);

class RangeTotals {
 public:
  // One time through the range.
  struct Pass {
    std::array<std::uint64_t, kCounts.size()> counts{};
    std::vector<std::pair<std::uint64_t, std::uint64_t>> busy;  // from when to when
    std::uint64_t paused_ns = 0;

    std::uint64_t& operator[](Count count) { return counts.at(static_cast<std::size_t>(count)); }
    void holds_memory(std::uint64_t bytes);
  };

  // For a kernel, `earlier_launches` counts those of its symbol in the whole trace.
  void add(const Event& event, Pass& pass, std::size_t earlier_launches);
  void end(Pass& pass);

  [[nodiscard]] bool is_empty() const { return passes_ == 0; }
  // For one pass, on average.
  [[nodiscard]] Measured measured(const Trace& trace, const Identify& identify) const;

 private:
  struct Launches {
    std::uint64_t count = 0;
    std::uint64_t nanoseconds = 0;
    std::size_t earlier = 0;  // than the first of them
  };

  [[nodiscard]] double for_each_pass(std::uint64_t total) const;
  // The name of one of its kernels that can launch work, or "".
  [[nodiscard]] std::string parent_kernel(const Trace& trace, const Identify& identify) const;
  void add_kernels(Measured& measured, const Trace& trace, const Identify& identify) const;

  std::uint64_t passes_ = 0;
  std::uint64_t busy_ns_ = 0;
  std::array<std::uint64_t, kCounts.size()> sums_{};
  std::array<std::uint64_t, kCounts.size()> highest_{};
  std::map<std::string_view, std::uint64_t> spent_ns_;
  std::unordered_map<std::uint64_t, Launches> launches_;  // by the number of their text
  bool has_unfinished_work_ = false;
};

}  // namespace kg::gate
