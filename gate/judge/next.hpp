// What to measure next. Like `decide`, it is a pure function of the evidence and the policy.
#pragma once

#include <set>

#include "judge/evidence.hpp"

namespace kg::gate {

// A verdict that is at stake may take this many times the time limit.
inline constexpr double kTimeLimitExtension = 4;

struct Request {
  enum class Kind : std::uint8_t { nothing, runs, other_users };

  Kind kind = Kind::nothing;
  Reference reference = Reference::baseline;
  std::set<std::string> scope;       // the benchmarks of that whole sample; empty means all
  std::set<std::string> names;       // those to run now; empty means the whole scope
  std::set<std::string> in_rules;    // those of them that a ratio rule needs from one process
  std::set<std::string> to_recount;  // and those that a budget asks for
  // Runs are made until the sample has this many, or has taken this long.
  std::size_t runs = 0;
  double seconds = 0;
};

Request next(const Evidence& evidence, const Policy& policy);

}  // namespace kg::gate
