// One run of a test: as it is, to see what it reaches, or under delays.
#pragma once

#include <memory>

#include "race/diagnose.hpp"
#include "race/tools.hpp"
#include "support/process.hpp"

namespace kg::gate {

struct DelayedExit {
  Exit exit;
  Activity activity;
  std::shared_ptr<TemporaryFolder> folder;  // holds its kernels' code

  // Running out of time is no evidence, since delays make everything slower.
  [[nodiscard]] bool has_failed() const { return !exit.timed_out && !exit.ok(); }
  [[nodiscard]] std::string describe_failure() const;
};

class DelayedRun {
 public:
  struct Setup {
    Treatment treatment;
    bool is_a_survey = false;  // in place of a treatment
    bool patches_all = false;  // and not only the code that has line information
  };

  DelayedRun(const Command& test, const RaceTools& tools, const Setup& setup);

  bool is_over() { return !child_.attend() || child_.has_ended(); }
  // Waits for that.
  DelayedExit finish();

 private:
  std::shared_ptr<TemporaryFolder> folder_ = std::make_shared<TemporaryFolder>();
  Child child_;
};

// Every wait for several runs calls this.
void pause_briefly();

}  // namespace kg::gate
