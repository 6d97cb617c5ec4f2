#include "plan/pipeline.hpp"

#include "explain/explain.hpp"
#include "judge/decide.hpp"

namespace kg::gate {

Verdict judge_program(Bench& bench, const Subject& subject, const Policy& policy, Evidence evidence) {
  evidence.baseline = subject.stored.baseline;
  evidence.conditions.program = subject.part.program.name;
  Experiment experiment{bench, subject, policy, evidence.conditions};
  gather(evidence, policy, experiment);
  return explain_by_tracing(explain(decide(evidence, policy), evidence), evidence, experiment);
}

}  // namespace kg::gate
