// Runs a command under the tracer.
#pragma once

#include "model/run.hpp"
#include "model/trace.hpp"
#include "support/process.hpp"

namespace kg::gate {

// `command`, changed so that its processes log into `folder`. Throws Stop if the tracer is not installed.
Command under_the_tracer(Command command, const std::filesystem::path& folder);

// `command`, changed so that the tracer makes it take turns over its shared descriptor. With `hides_pauses`,
// its clocks stand still meanwhile.
Command paused_at_waits(Command command, bool hides_pauses);

// What makes a process append the kernels that it runs to `file`. None if another tool has the tracer's
// place.
Variables listing_launches(const std::filesystem::path& file);
// Keeps those variables from our own children, which are timed or have a tool of their own.
void stop_listing_launches();

// What they have logged there.
Trace read_logs(const std::filesystem::path& folder);

// The same, as benchmarks. Its environment has the versions of Python's GPU packages. It has no
// benchmarks if the options ask for ranges that were never entered.
Run read_trace(const std::filesystem::path& folder, const TraceOptions& options);

}  // namespace kg::gate
