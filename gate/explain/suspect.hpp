// The kernel that lost most time, and all that is known of it on each side.
#pragma once

#include "explain/instructions.hpp"
#include "model/explanation.hpp"

namespace kg::gate {

struct KernelSide {
  Kernel launch;
  Code code;                       // empty without a disassembler
  std::optional<Profile> profile;  // on both sides or on neither
};

struct Suspect {
  KernelSide before;
  KernelSide after;
  double loss = 0;  // of one launch, as a fraction of its time before
  int capability = 0;
  int sm_count = 0;  // 0 if the card is not known

  [[nodiscard]] bool is_counted() const { return after.profile.has_value(); }
  [[nodiscard]] double growth(const Weight& weight) const {
    return after.code.total(weight) - before.code.total(weight);
  }
  [[nodiscard]] Line line_that_grew(const Weight& weight) const {
    return after.code.line_that_grew(before.code, weight);
  }
};

// Something that may have made it slower.
struct Lead {
  Reason cause;
  double capacity = 0;   // the slowdown that it could account for, as a fraction
  double certainty = 1;  // ranks those that could account for all of it; a cause comes before its symptoms
  Line line;
};

// From its registers, shared memory, grid and block.
std::vector<Lead> leads_in_the_launch(const Suspect& suspect);
std::vector<Figure> figures_of_the_launch(const Suspect& suspect);

// From its machine code, and from the counters if there are any.
std::vector<Lead> leads_in_the_code(const Suspect& suspect);
std::vector<Figure> figures_of_the_code(const Suspect& suspect);

// From the counters alone.
std::vector<Lead> leads_in_the_counters(const Suspect& suspect);
std::vector<Figure> figures_of_the_counters(const Suspect& suspect);

// The share of its time before that so many more cycles stand for.
double capacity_of(double cycles, const Suspect& suspect);
// Of its samples, the share in which a warp waited for that reason.
double stall_share(const KernelSide& side, const std::string& reason);

// Gives the explanation its figures, and the best lead's cause and line if that can account for the loss.
void explain_kernel(const Suspect& suspect, Explanation& explanation);

}  // namespace kg::gate
