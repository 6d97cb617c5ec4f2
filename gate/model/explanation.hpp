// Why a benchmark is slower, and the evidence for that.
#pragma once

#include <string>
#include <vector>

#include "model/reason.hpp"

namespace kg::gate {

// A kernel, a kind of copy, or time in which the GPU is idle.
struct Share {
  std::string part;
  double before_us = 0;
  double after_us = 0;

  [[nodiscard]] double lost_us() const { return after_us - before_us; }
};

// Something that moved in the kernel that lost most.
struct Figure {
  std::string group;  // "launch", "counters" or "machine code"
  std::string what;
  std::string before;
  std::string after;
};

struct Explanation {
  Reasons cause;              // one, or none if nothing accounts for the loss
  std::string kernel;         // its short name; "" if the loss is no kernel's
  std::string place;          // file:line
  std::string source;         // the text of that line
  std::vector<Share> shares;  // the parts that moved, with the greatest loss first
  std::vector<Figure> figures;
};

}  // namespace kg::gate
