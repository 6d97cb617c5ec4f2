// Where runs come from: a benchmark program, or in tests a simulation.
#pragma once

#include <set>

#include "model/run.hpp"

namespace kg::gate {

// Full names, as a program's filter takes them. Empty means all.
using Subset = std::set<std::string>;

class Source {
 public:
  virtual ~Source() = default;

  // One fresh process. It may hold more than was asked for. Throws Stop if it crashes, hangs or leaves no
  // result.
  virtual Run measure(const Subset& subset) = 0;
};

}  // namespace kg::gate
