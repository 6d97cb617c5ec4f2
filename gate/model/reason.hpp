// Why an item of a verdict is as it is. A reason is a value, and only report/sentences.cpp has words for it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/why.hpp"

namespace kg::gate {

// Numbers that know how they are shown.
struct Percent {
  double fraction;
  bool operator==(const Percent&) const = default;
};
struct Factor {
  double ratio;  // 1.05 is shown as +5.0%
  bool operator==(const Factor&) const = default;
};
struct Duration {
  double microseconds;
  bool operator==(const Duration&) const = default;
};
struct Amount {
  std::string counter;
  double value;
  bool operator==(const Amount&) const = default;
};

struct Reason;
using Reasons = std::vector<Reason>;
// A string is a name, a command, or text from outside, such as a program's error.
using Fact = std::variant<std::string, std::vector<std::string>, int, std::size_t, double, Percent, Factor,
                          Duration, Amount, Reasons>;

struct Reason {
  template <class... Facts>
  Reason(Why kind, const Facts&... its_facts) : why(kind), facts{Fact{its_facts}...} {}
  bool operator==(const Reason&) const = default;

  Why why;
  std::vector<Fact> facts;  // in the order of its sentence
};

// Text that is passed on as it is: an error's message, or the note of a stored verdict. None if it is empty.
inline Reasons quoting(const std::string& text) {
  return text.empty() ? Reasons{} : Reasons{{Why::quotation, text}};
}

}  // namespace kg::gate
