// Asks for runs until the judge is settled.
#pragma once

#include "judge/compare.hpp"

namespace kg::gate {

// One program's runs so far, and what they are judged against.
class Trial {
 public:
  virtual ~Trial() = default;

  // After how many rounds the judge looks. The last is the budget.
  [[nodiscard]] virtual std::vector<std::size_t> looks() const = 0;
  // One more round of the benchmarks with these names. Before the first look there are none, which means all.
  virtual void measure(const std::set<std::string>& names) = 0;
  [[nodiscard]] virtual Verdict judge(const Conditions& conditions) const = 0;
};

// What the sampler needs of the machine.
struct Surroundings {
  std::function<void(const std::string&)> tell = [](const std::string&) {};
  // Who else uses the card now; "" if nobody.
  std::function<std::string()> disturbance = [] { return std::string{}; };
  std::function<double()> seconds = [] { return 0.0; };
  // For one program. Five rounds are made however long they take, and ten of what would fail. A verdict that
  // is at stake gets four times this.
  double budget_seconds = 1;
};

// Every run is kept, so a slow kernel cannot pass on one lucky process.
Verdict settle(Trial& trial, Conditions conditions, const Surroundings& surroundings = {});

}  // namespace kg::gate
