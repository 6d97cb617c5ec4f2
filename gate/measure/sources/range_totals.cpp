#include "measure/sources/range_totals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/units.hpp"

namespace kg::gate {
namespace {

constexpr double kNanosecondsPerUs = 1000;

// Work that a kernel launches can add to any other count.
bool is_the_hosts_doing(Count count) {
  return count == Count::waits || count == Count::allocations || count == Count::pool_allocations ||
         count == Count::peak_device_bytes;
}

Kernel kernel_in(const std::string& text, const Identify& identify) {
  LaunchShape shape;
  const std::size_t bytes = std::min(text.size(), sizeof shape);
  std::memcpy(static_cast<void*>(&shape), text.data(), bytes);
  Kernel kernel = identify(symbol_in(text));
  kernel.grid = fmt::format("{}", fmt::join(shape.grid, "x"));
  kernel.block = fmt::format("{}", fmt::join(shape.block, "x"));
  kernel.registers = shape.registers;
  kernel.local_bytes = shape.local_bytes;
  kernel.shared_bytes = shape.shared_bytes;
  return kernel;
}

}  // namespace

std::string symbol_in(const std::string& text) {
  return text.substr(std::min(text.size(), sizeof(LaunchShape)));
}

void RangeTotals::Pass::holds_memory(std::uint64_t bytes) {
  std::uint64_t& peak = (*this)[Count::peak_device_bytes];
  peak = std::max(peak, bytes);
}

void RangeTotals::add(const Event& event, Pass& pass, std::size_t earlier_launches) {
  const auto add_copy = [&](Count copies, Count bytes, const char* spent_on) {
    ++pass[copies];
    pass[bytes] += event.amount;
    spent_ns_[spent_on] += event.end - event.start;
  };
  switch (event.kind) {
    case EventKind::kernel: {
      ++pass[Count::launches];
      Launches& launches = launches_[event.amount];
      if (launches.count++ == 0) launches.earlier = earlier_launches;
      launches.nanoseconds += event.end - event.start;
      break;
    }
    case EventKind::copy_to_host: add_copy(Count::copies_to_host, Count::bytes_to_host, kToHost); break;
    case EventKind::copy_to_device:
      add_copy(Count::copies_to_device, Count::bytes_to_device, kToDevice);
      break;
    case EventKind::copy_on_device:
      add_copy(Count::copies_on_device, Count::bytes_on_device, kOnDevice);
      break;
    case EventKind::fill:
      ++pass[Count::fills];
      spent_ns_[kFills] += event.end - event.start;
      break;
    case EventKind::wait_call: ++pass[Count::waits]; break;
    case EventKind::graph_launch_call: ++pass[Count::graph_launches]; break;
    case EventKind::allocation:
    case EventKind::pinned_allocation: ++pass[Count::allocations]; break;
    case EventKind::pool_allocation: ++pass[Count::pool_allocations]; break;
    case EventKind::pause: pass.paused_ns += event.amount; break;
    default: break;
  }
  if (!event.is_work()) return;
  has_unfinished_work_ = has_unfinished_work_ || event.start == 0;
  pass.busy.emplace_back(event.start, event.end);
}

void RangeTotals::end(Pass& pass) {
  ++passes_;
  for (std::size_t i = 0; i < kCounts.size(); ++i) {
    sums_.at(i) += pass.counts.at(i);
    highest_.at(i) = std::max(highest_.at(i), pass.counts.at(i));
  }
  if (pass.busy.empty()) return;
  // Work that overlaps counts once, so that streams which no longer overlap show as slower.
  std::ranges::sort(pass.busy);
  std::uint64_t reached = pass.busy.front().first;
  std::uint64_t idle = 0;
  for (const auto& [start, end] : pass.busy) {
    if (start > reached) idle += start - reached;
    reached = std::max(reached, end);
  }
  busy_ns_ += reached - pass.busy.front().first - idle;
  spent_ns_[kIdleGaps] += idle - std::min(idle, pass.paused_ns);
}

double RangeTotals::for_each_pass(std::uint64_t total) const {
  return static_cast<double>(total) / static_cast<double>(passes_);
}

std::string RangeTotals::parent_kernel(const Trace& trace, const Identify& identify) const {
  for (const auto& [text, launches] : launches_) {
    const std::string symbol = symbol_in(trace.texts.at(text));
    if (trace.parent_kernels.contains(symbol)) return identify(symbol).name;
  }
  return "";
}

void RangeTotals::add_kernels(Measured& measured, const Trace& trace, const Identify& identify) const {
  struct Namesakes {
    Kernel usual;  // the one with the largest grid, as written, which is the same in each run
    std::string shape;
    Launches all;
  };
  std::map<std::string, Namesakes> by_name;
  for (const auto& [text, launches] : launches_) {
    const Kernel kernel = kernel_in(trace.texts.at(text), identify);
    Namesakes& namesakes = by_name[kernel.name];
    const std::string shape = fmt::format("{:>32}{:>16}{}", kernel.grid, kernel.block, trace.texts.at(text));
    if (shape > namesakes.shape) {
      namesakes = {kernel, shape, namesakes.all};
      measured.launch_of[kernel.name] = {symbol_in(trace.texts.at(text)), launches.earlier};
    }
    namesakes.all.count += launches.count;
    namesakes.all.nanoseconds += launches.nanoseconds;
  }
  for (auto& [name, namesakes] : by_name) {
    namesakes.usual.launches = static_cast<int>(std::ceil(for_each_pass(namesakes.all.count)));
    measured.kernels.push_back(namesakes.usual);
    measured.spent_us[name] = round_for_storage(for_each_pass(namesakes.all.nanoseconds) / kNanosecondsPerUs);
  }
}

Measured RangeTotals::measured(const Trace& trace, const Identify& identify) const {
  Measured measured;
  if (!trace.problems.empty()) {
    measured.end_with(RunStatus::unmeasured, join({trace.problems.begin(), trace.problems.end()}, "; "));
    return measured;
  }
  if (has_unfinished_work_) {
    measured.end_with(RunStatus::unmeasured,
                      "some of its work has no time; the program must wait for the GPU before it exits, and "
                      "leave CUPTI some device memory");
    return measured;
  }
  measured.counters["passes"] = static_cast<double>(passes_);
  const std::string parent = parent_kernel(trace, identify);
  for (std::size_t i = 0; i < kCounts.size(); ++i) {
    if (!parent.empty() && !is_the_hosts_doing(static_cast<Count>(i))) continue;
    const char* counter = kCounts.at(i).counter;
    const auto highest = static_cast<double>(highest_.at(i));
    if (static_cast<Count>(i) == Count::peak_device_bytes) {
      if (trace.saw_all_memory) measured.counters[counter] = highest;
    } else {
      measured.counters[counter] = for_each_pass(sums_.at(i));
      if (measured.counters[counter] != highest) measured.counters[most_of(counter)] = highest;
    }
  }
  if (!parent.empty()) {
    measured.end_with(RunStatus::unmeasured,
                      parent + " can launch work from the device, which a trace neither counts nor times");
    return measured;
  }
  if (busy_ns_ == 0) {
    measured.end_with(RunStatus::skipped, "it gave the GPU no work");
    return measured;
  }
  measured.runs_us = {for_each_pass(busy_ns_) / kNanosecondsPerUs};
  for (const auto& [part, nanoseconds] : spent_ns_)
    measured.spent_us.emplace(part, round_for_storage(for_each_pass(nanoseconds) / kNanosecondsPerUs));
  add_kernels(measured, trace, identify);
  return measured;
}

}  // namespace kg::gate
