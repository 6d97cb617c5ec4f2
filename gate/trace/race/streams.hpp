// Makes a stream wait before a launch or a copy, so that work which should have waited for it overtakes it.
#pragma once

#include <optional>
#include <string>

#include "trace/race/functions.hpp"
#include "trace/race/sanitizer_abi.hpp"

namespace kg::trace {

struct QueuedWork {
  std::string name;  // a kernel's symbol, or the driver's function
  void* stream = nullptr;
};

// Nothing if the call queues no work.
std::optional<QueuedWork> work_queued_by(const sanitizer::Call& call);

// A graph that is being captured must stay as its author made it.
bool is_being_captured(const Functions& driver, void* stream);

void delay_stream(const Functions& driver, void* stream, std::uint32_t nanoseconds);

}  // namespace kg::trace
