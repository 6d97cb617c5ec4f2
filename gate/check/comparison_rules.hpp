// What the kit tells the comparisons inside a workload's verify(), which it cannot hand any argument.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>

namespace kg::detail {

// The largest magnitude of each array's reference, by the array's name.
using Magnitudes = std::map<std::string, double>;

struct ComparisonRules {
  bool benchmark = false;   // it runs in every gate, so large arrays are sampled
  bool swept = false;       // the inputs are a sweep's, so results may overflow or underflow
  bool non_finite = false;  // they hold a NaN or an infinity, so results may be NaN
  // Under ordinary values, comparisons fill it in. Under swept ones, they read it.
  Magnitudes* ordinary = nullptr;
  // The most that an absolute tolerance may grow by, so that one exponential cannot make it meaningless.
  // A sweep sets it to the square of its inputs' growth.
  double most_growth = std::numeric_limits<double>::infinity();
  // The buffers that hold, bit for bit, what has passed before under the same inputs.
  std::set<const void*> verified;
};

// Puts rules in force on this thread until the end of the scope.
class RulesScope {
 public:
  explicit RulesScope(const ComparisonRules& rules) : before_(in_force()) { in_force() = rules; }
  ~RulesScope() { in_force() = before_; }
  RulesScope(const RulesScope&) = delete;
  RulesScope& operator=(const RulesScope&) = delete;

  static ComparisonRules current() { return in_force(); }

 private:
  static ComparisonRules& in_force() {
    thread_local ComparisonRules rules;
    return rules;
  }

  ComparisonRules before_;
};

// Of such a buffer, this many elements show whether the reference is still the same too.
inline constexpr std::size_t kSamplesOfTheVerified = 4096;

}  // namespace kg::detail
