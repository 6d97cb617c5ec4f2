#include "formats/trace_log.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "formats/json.hpp"
#include "formats/kernel.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

// What it means if CUPTI has no record of what a call caused.
enum class Silence : std::uint8_t {
  nothing,
  a_loss,
  a_loss_if_it_lasts,  // an empty graph or copy has no record, but what follows it has
};

struct Call {
  std::uint32_t id;
  std::uint32_t place;  // in the log
  Silence silence;
};

EventKind event_kind(const Event& event) {
  return event.kind;
}

bool names_a_text(const Event& event) {
  return event.kind == EventKind::problem || event.kind == EventKind::python_library ||
         event.kind == EventKind::cuda_started || event.kind == EventKind::range_began ||
         event.kind == EventKind::kernel;
}

// Moves the texts out of the log. Returns what is left of it, up to where it is cut off.
std::span<Event> take_texts(Trace& trace, std::span<Event> log) {
  const std::size_t first_text = trace.texts.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < log.size(); ++i) {
    Event event = log[i];
    if (event.kind == EventKind::text) {
      if (event.amount > (log.size() - i - 1) * sizeof(Event)) break;
      trace.texts.emplace_back(reinterpret_cast<const char*>(log.data() + i + 1), event.amount);
      i += events_for_text(event.amount);
      continue;
    }
    if (names_a_text(event)) {
      if (event.amount >= trace.texts.size() - first_text) break;
      event.amount += first_text;
    }
    log[kept++] = event;
  }
  return log.first(kept);
}

Silence silence_after(EventKind call, bool is_captured) {
  if (call == EventKind::virtual_memory_call) return Silence::a_loss;
  if (is_captured) return Silence::nothing;  // it runs nothing
  if (call == EventKind::launch_call) return Silence::a_loss;
  const bool gives_work = call == EventKind::graph_launch_call || call == EventKind::copy_call ||
                          call == EventKind::blocking_copy_call;
  return gives_work ? Silence::a_loss_if_it_lasts : Silence::nothing;
}

// Sorted by their ids.
std::vector<Call> calls_in(std::span<const Event> log) {
  std::vector<Call> calls;
  calls.reserve(static_cast<std::size_t>(std::ranges::count_if(log, &Event::is_call)));
  int captures = 0;
  for (const Event& event : log) {
    if (event.kind == EventKind::capture_began) ++captures;
    if (event.kind == EventKind::capture_ended) captures = std::max(captures - 1, 0);
    if (event.is_call())
      calls.push_back({event.id, static_cast<std::uint32_t>(&event - log.data()),
                       silence_after(event.kind, captures != 0)});
  }
  std::ranges::sort(calls, {}, &Call::id);
  return calls;
}

// `last_id` is that of the last call whose work has a record.
void note_lost_records(Trace& trace, std::span<Event> log, const std::vector<Call>& calls,
                       std::uint32_t last_id) {
  // A CUPTI that tells of mapped memory at all is silent only where the access to old memory changes.
  const bool tells_of_mappings = std::ranges::any_of(calls, [&](const Call& call) {
    return log[call.place].kind == EventKind::virtual_memory_call && call.silence == Silence::nothing;
  });
  std::size_t lost = 0;
  for (const Call& call : calls) {
    Event& event = log[call.place];
    if (call.silence == Silence::a_loss && event.kind == EventKind::virtual_memory_call) {
      if (tells_of_mappings) continue;
      event.kind = EventKind::allocation;  // of unknown size
      trace.saw_all_memory = false;
    } else if (call.silence == Silence::a_loss ||
               (call.silence == Silence::a_loss_if_it_lasts && call.id > last_id)) {
      ++lost;
    }
  }
  if (lost != 0 && trace.problems.empty()) {
    trace.problems.insert("CUPTI gave no record of the work of " + count_of(lost, "call") +
                          ", as happens when the program runs a profiler of its own");
  }
}

// What no logged call has caused keeps the time at which it began, and has no thread.
void join_to_calls(Trace& trace, std::span<Event> log) {
  std::vector<Call> calls = calls_in(log);
  std::uint32_t last_id = 0;
  for (Event& event : log) {
    if (!event.is_work() && !event.is_about_memory()) continue;
    const bool is_pageable = event.kind == EventKind::copy_to_pageable_host;
    if (is_pageable) event.kind = EventKind::copy_to_host;
    const auto call = std::ranges::lower_bound(calls, event.id, {}, &Call::id);
    if (call == calls.end() || call->id != event.id) continue;
    Event& cause = log[call->place];
    event.time = cause.time;
    event.thread = cause.thread;
    call->silence = Silence::nothing;
    if (event.is_work()) last_id = std::max(last_id, event.id);
    // Such a copy returns only when it is done, whatever the function is called.
    if (is_pageable && cause.kind == EventKind::copy_call) cause.kind = EventKind::blocking_copy_call;
  }
  note_lost_records(trace, log, calls, last_id);
  // Waits are known from calls alone, so they would read as zero.
  if (last_id == 0 && std::ranges::any_of(log, &Event::is_work) && trace.problems.empty())
    trace.problems.insert("CUPTI told of work on the GPU, but not of the calls that caused it");
  for (Event& event : log) {
    if (event.kind == EventKind::blocking_copy_call) event.kind = EventKind::wait_call;
  }
}

void add_up_memory(std::span<Event> log) {
  std::vector<Event*> changes;
  for (Event& event : log) {
    if (event.is_about_memory()) changes.push_back(&event);
  }
  std::ranges::stable_sort(changes, {}, [](const Event* event) { return event->time; });
  std::unordered_map<std::uint64_t, std::uint64_t> sizes;
  std::unordered_map<std::uint64_t, std::uint64_t> pool_sizes;
  std::uint64_t held = 0;
  for (Event* event : changes) {
    if (event->kind == EventKind::pool_size) {
      // A pool that grows goes to the driver. Its memory is held only once it is handed out.
      if (std::exchange(pool_sizes[event->start], event->amount) < event->amount)
        event->kind = EventKind::allocation;
      event->end = held;
      continue;
    }
    if (const auto earlier = sizes.extract(event->start)) held -= earlier.mapped();
    if (event->kind == EventKind::allocation || event->kind == EventKind::pool_allocation)
      held += sizes[event->start] = event->amount;
    event->end = held;
  }
}

bool is_counted(const Event& event) {
  return event.kind == EventKind::range_began || event.kind == EventKind::range_ended ||
         event.kind == EventKind::wait_call || event.kind == EventKind::graph_launch_call ||
         event.kind == EventKind::process_ended || event.is_work() || event.is_about_memory();
}

}  // namespace

void take_in_log(Trace& trace, std::size_t first) {
  const std::span<Event> log = take_texts(trace, std::span{trace.events}.subspan(first));
  std::string process = "a forked process";
  for (const Event& event : log) {
    if (event.kind == EventKind::problem) trace.problems.insert(trace.texts[event.amount]);
    if (event.kind == EventKind::python_library) trace.python_libraries.insert(trace.texts[event.amount]);
    if (event.kind == EventKind::cuda_started) {
      trace.started_cuda = true;
      process = "a process of " + trace.texts[event.amount];
    }
  }
  if (std::ranges::any_of(log, &Event::is_call) &&
      std::ranges::find(log, EventKind::process_ended, event_kind) == log.end()) {
    trace.problems.insert(
        process +
        " used the GPU and left its log unfinished: it was killed, outlived the command, "
        "ended by _exit as a forked Python worker does, or found the temporary folder full");
  }
  join_to_calls(trace, log);
  add_up_memory(log);
  for (Event& event : log) {
    if (!event.is_work()) event.start = trace.processes;
  }
  ++trace.processes;
  const auto dropped = std::ranges::remove_if(log, [](const Event& event) { return !is_counted(event); });
  trace.events.resize(first + log.size() - dropped.size());
}

std::string format_traced_run(const Run& run) {
  Json rows = Json::array();
  for (const auto& [name, measured] : run.benchmarks) {
    const Json label{{"kernelgate", 1},
                     {"mode", measured.identity.mode},
                     {"kernels", measured.kernels},
                     {"spent_us", measured.spent_us}};
    Json row = measured.counters;
    row.update({{"name", name},
                {"run_type", "iteration"},
                {"real_time", measured.runs_us.empty() ? 0 : measured.runs_us.front()},
                {"time_unit", "us"},
                {"label", label.dump(-1, ' ', false, Json::error_handler_t::replace)}});
    if (measured.ending != Ending::timed) {
      row["error_occurred"] = true;
      row["error_message"] =
          std::string{measured.ending == Ending::skipped ? kDeclaredSkipPrefix : kUnmeasuredPrefix} +
          measured.message;
    }
    rows.push_back(std::move(row));
  }
  return format_json({{"context", run.environment}, {"benchmarks", rows}}, 3);
}

}  // namespace kg::gate
