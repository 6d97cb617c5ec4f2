// Memory that the code under test allocates for itself. The driver tells of each allocation through CUPTI, so
// it makes no difference which library asks for it.
#pragma once

#include <cstddef>
#include <functional>

#include "check/poison.hpp"
#include "kernelgate/check/check.hpp"

namespace kg::detail {

// While there is one, fresh memory is poisoned and counted. Without CUPTI, it says what is not checked.
class AllocationWatch {
 public:
  AllocationWatch();
  ~AllocationWatch();
  AllocationWatch(const AllocationWatch&) = delete;
  AllocationWatch& operator=(const AllocationWatch&) = delete;
};

// While there is one, what this thread allocates is the kit's own, and is left alone.
class OwnAllocations {
 public:
  OwnAllocations();
  ~OwnAllocations();
  OwnAllocations(const OwnAllocations&) = delete;
  OwnAllocations& operator=(const OwnAllocations&) = delete;
};

void poison_allocations_with(Shade shade);

// Of all that was allocated under a watch, and is not freed.
std::size_t allocated_bytes();

// Repeats `step` until memory has not grown for a while. A cache or a pool stops, and a leak does not.
Check check_for_leaks(const std::string& step_name, const std::function<void()>& step);

}  // namespace kg::detail
