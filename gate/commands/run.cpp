#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "store/baselines.hpp"

namespace kg::gate::commands {
namespace {

Verdict gate_program(Bench& bench, const Suite& suite, const Part& part, const Conditions& conditions) {
  const Policy policy = read_policy_in(part.program.baselines);
  const Stored stored = find_baseline(part.program, bench.environment());
  const std::unique_ptr<Source> source = bench.source(suite, part.program);
  StoredTrial trial{*source, part.subset, stored.baseline, policy, conditions.gpu};
  Verdict verdict = settle(trial, conditions, bench.surroundings(part.program));
  if (verdict.effect() == Effect::pass && bench.card().processes.value_or(0) != 0) {
    verdict.add_finding(Effect::pass, "Another process was using the GPU when this run began.");
  }
  return verdict;
}

class RunCommand : public Command {
 public:
  Usage usage() override {
    return {"run",
            "Measure a build's benchmarks and judge them against their baselines",
            {selection_options(selection_), job_.options()}};
  }

  int run() override {
    return job_.deliver([&](const Suite& suite) {
      const std::vector<Part> parts = parts_of(suite, selection_);
      Bench bench{suite};
      const Conditions conditions = bench.conditions(selection_);
      Verdict verdict = judge_each(suite, parts, conditions.gpu, [&](const Part& part) {
        return gate_program(bench, suite, part, conditions);
      });
      require_every_pattern(verdict, selection_);
      return verdict;
    });
  }

 private:
  Selection selection_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace kg::gate::commands
