#include "measure/sources/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/sources/range_totals.hpp"

namespace kg::gate {
namespace {

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, name); });
}

struct Range {
  RangeTotals warmup;
  RangeTotals steady;
  std::map<std::uint64_t, std::size_t> passes_of_process;
};

enum class Role : std::uint8_t { counts, is_skipped, is_ignored };

Role role_of(const std::string& name, const TraceOptions& options) {
  if (options.ignores_ranges) return Role::is_ignored;
  if (name == kWarmupRange || matches_any(options.skipped, name)) return Role::is_skipped;
  return options.ranges.empty() || matches_any(options.ranges, name) ? Role::counts : Role::is_ignored;
}

struct OpenRange {
  std::uint64_t process;
  std::uint32_t id;
  std::uint32_t thread;  // 0 if it belongs to none
  Range* range;          // these two are null if it is skipped
  RangeTotals* totals;
  RangeTotals::Pass pass;
  bool is_on_main_thread = false;
};

// Goes through the events in the order of time, and gives each to the ranges that it belongs to.
class Sweep {
 public:
  // With a card, it passes over the work on the others.
  Sweep(const Trace& trace, const TraceOptions& options, std::optional<unsigned> card)
      : card_(card),
        trace_(trace),
        options_(options),
        held_(trace.processes),
        is_one_benchmark_(lacks_ranges(trace, options)) {
    for (const std::string& text : trace.texts) {
      roles_.push_back(role_of(text, options));
      launches_of_text_.push_back(&launches_[symbol_in(text)]);
    }
  }

  std::map<std::string, Range> run() {
    if (is_one_benchmark_) {
      Range& whole = ranges_[options_.name];
      open_.push_back({.process = trace_.processes, .range = &whole, .totals = &whole.steady});
    }
    for (const Event& event : trace_.events) {
      if (event.kind == EventKind::range_began) {
        begin(event);
      } else if (event.kind == EventKind::range_ended || event.kind == EventKind::process_ended) {
        end([&](const OpenRange& open) {
          return open.process == event.start &&
                 (open.id == event.id || event.kind == EventKind::process_ended);
        });
        if (event.kind == EventKind::range_ended) note_memory(event);
      } else if (!card_ || !event.is_work() || event.card == *card_) {
        count(event);
      }
    }
    end([](const OpenRange&) { return true; });
    return std::move(ranges_);
  }

 private:
  // A thread without ranges helps with whatever is open, as PyTorch's thread for the backward pass does. One
  // with ranges works for those, and for its main thread's: else a new range could take work out of a budget.
  // Returns false if one of the ranges is skipped.
  bool find_owners(std::uint32_t thread) {
    const auto own = thread == 0 ? open_.end() : std::ranges::find(open_, thread, &OpenRange::thread);
    const bool has_its_own = own != open_.end();
    const auto leads_it = [&](const OpenRange& open) {
      return open.is_on_main_thread && open.process == own->process;
    };
    const bool is_led = has_its_own && std::ranges::none_of(open_, [&](const OpenRange& open) {
                          return open.range == nullptr && leads_it(open);
                        });
    owners_.clear();
    for (OpenRange& open : open_) {
      if (has_its_own && open.thread != thread && open.thread != 0 && !(is_led && leads_it(open))) continue;
      if (open.range == nullptr) return false;
      // Two passes through one range must not both count it.
      if (std::ranges::count(owners_, open.range, &OpenRange::range) == 0) {
        owners_.push_back(&open);
      } else if (open.thread == thread) {
        *std::ranges::find(owners_, open.range, &OpenRange::range) = &open;
      }
    }
    return true;
  }

  void begin(const Event& event) {
    const Role role = roles_.at(event.amount);
    if (role == Role::is_ignored) return;
    OpenRange began{.process = event.start,
                    .id = event.id,
                    .thread = event.thread,
                    .is_on_main_thread = event.thread == event.end};
    // Another thread's warm-up does not make this one's range a part of it.
    const auto encloses_it = [&](const OpenRange& open) {
      return open.process == event.start &&
             (open.thread == began.thread || open.thread == 0 || began.thread == 0);
    };
    const bool is_in_skipped = std::ranges::any_of(
        open_, [&](const OpenRange& open) { return open.range == nullptr && encloses_it(open); });
    if (role == Role::counts && !is_in_skipped) {
      Range& range = ranges_[trace_.texts.at(event.amount)];
      const bool is_recursion = began.thread != 0 && std::ranges::any_of(open_, [&](const OpenRange& open) {
                                  return open.range == &range && open.thread == began.thread;
                                });
      if (is_recursion) return;
      began.range = &range;
      began.totals =
          range.passes_of_process[event.start]++ < options_.warmup_passes ? &range.warmup : &range.steady;
      began.pass.holds_memory(held_.at(event.start));
    }
    open_.push_back(std::move(began));
  }

  void end(const auto& is_ending) {
    for (OpenRange& open : open_) {
      if (open.totals != nullptr && is_ending(open)) open.totals->end(open.pass);
    }
    std::erase_if(open_, is_ending);
  }

  // Memory belongs to a process, whichever of its threads asked for it.
  void note_memory(const Event& event) {
    if (!find_owners(event.thread)) return;
    for (OpenRange& open : open_) {
      if (open.process == event.start || std::ranges::count(owners_, &open) != 0)
        open.pass.holds_memory(held_.at(event.start));
    }
  }

  void count(const Event& event) {
    if (event.is_about_memory()) {
      held_.at(event.start) = event.end;
      note_memory(event);
    }
    const std::size_t earlier = event.kind == EventKind::kernel ? (*launches_of_text_.at(event.amount))++ : 0;
    if (!find_owners(event.thread)) return;
    for (OpenRange* open : owners_) open->totals->add(event, open->pass, earlier);
  }

  std::optional<unsigned> card_;
  const Trace& trace_;
  const TraceOptions& options_;
  std::vector<Role> roles_;                      // by the number of the name's text
  std::vector<std::uint64_t> held_;              // device memory, by process
  std::map<std::string, std::size_t> launches_;  // so far, by the symbol
  std::vector<std::size_t*> launches_of_text_;
  bool is_one_benchmark_;
  std::map<std::string, Range> ranges_;
  std::vector<OpenRange> open_;
  std::vector<OpenRange*> owners_;
};

// Leaving out more is another way of timing, so that it cannot pass for a gain.
std::string mode_of(const TraceOptions& options, std::size_t passes_left_out) {
  std::string mode = kTracedTime;
  if (passes_left_out == 0) mode += " from its first pass";
  if (passes_left_out > 1) mode += fmt::format(" after {} passes", passes_left_out);
  const std::set<std::string> skipped{options.skipped.begin(), options.skipped.end()};
  return skipped.empty() ? mode : mode + " without " + join({skipped.begin(), skipped.end()}, " and ");
}

Measurements sweep(const Trace& trace, const TraceOptions& options, const Identify& identify,
                   std::optional<unsigned> card) {
  Measurements benchmarks;
  for (const auto& [name, range] : Sweep{trace, options, card}.run()) {
    // A range with no more passes than the warm-up is not one that is repeated.
    const RangeTotals& totals = range.steady.is_empty() ? range.warmup : range.steady;
    const bool drops_warmup = !range.steady.is_empty() && !range.warmup.is_empty();
    Measured& measured = benchmarks[name] = totals.measured(trace, identify);
    measured.identity.mode = mode_of(options, drops_warmup ? options.warmup_passes : 0);
  }
  return benchmarks;
}

// A slowdown on one card would hide behind longer work on another.
void add_each_card(Measurements& benchmarks, const Trace& trace, const TraceOptions& options,
                   const Identify& identify) {
  std::set<unsigned> cards;
  for (const Event& event : trace.events) {
    if (event.is_work()) cards.insert(event.card);
  }
  if (cards.size() < 2) return;
  std::map<std::string, Measurements> shares;  // by the range
  for (const unsigned card : cards) {
    for (auto& [name, measured] : sweep(trace, options, identify, card)) {
      if (measured.status == RunStatus::timed)
        shares[name][fmt::format("{} [card {}]", name, card)] = std::move(measured);
    }
  }
  for (auto& [name, on_cards] : shares) {
    if (on_cards.size() > 1) benchmarks.merge(on_cards);
  }
}

}  // namespace

bool lacks_ranges(const Trace& trace, const TraceOptions& options) {
  return options.ranges.empty() && std::ranges::none_of(trace.events, [&](const Event& event) {
           return event.kind == EventKind::range_began &&
                  role_of(trace.texts.at(event.amount), options) == Role::counts;
         });
}

Measurements benchmarks_in(Trace trace, const TraceOptions& options, const Identify& identify) {
  if (!trace.started_cuda) trace.problems.insert("it never started CUDA");
  std::ranges::sort(trace.events, {}, [](const Event& event) {
    const bool ends = event.kind == EventKind::range_ended || event.kind == EventKind::process_ended;
    return std::tuple{event.time, event.kind != EventKind::range_began, ends};
  });
  Measurements benchmarks = sweep(trace, options, identify, std::nullopt);
  add_each_card(benchmarks, trace, options, identify);
  return benchmarks;
}

}  // namespace kg::gate
