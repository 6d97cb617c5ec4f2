// Where runs come from: a benchmark program, or in tests a simulation.
#pragma once

#include <set>

#include "model/run.hpp"
#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Full names, as a program's filter takes them. Empty means all.
using Subset = std::set<std::string>;

// What is measured of one program.
struct Part {
  Program program;
  Subset subset;
};

class Source {
 public:
  virtual ~Source() = default;

  // One fresh process. It may hold more than was asked for. Throws Stop if it crashes, hangs or leaves no
  // result.
  virtual Run measure(const Subset& subset) = 0;
};

template <class T>
struct Pair {
  T base;
  T changed;
};

// The other build is at fault, and not the change.
class BaseFailed : public Stop {
 public:
  explicit BaseFailed(const std::string& cause)
      : Stop(Effect::undecided, cause, "Compare with a base that works.") {}
};

// Runs `work`, which concerns the base.
template <class Work>
auto on_the_base(const Work& work) {
  try {
    return work();
  } catch (const IsolationError&) {
    throw;
  } catch (const Stop& stop) {
    throw BaseFailed{std::string{"In the base build: "} + stop.what()};
  }
}

// Two builds of a program, on one card in the same seconds.
class PairSource {
 public:
  virtual ~PairSource() = default;

  // One fresh process of each. Throws BaseFailed, or Stop for the other.
  virtual Pair<Run> measure(const Pair<Subset>& subsets) = 0;
};

}  // namespace kg::gate
