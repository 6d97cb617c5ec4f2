#include "measure/gather.hpp"

#include "measure/sources/source.hpp"

namespace kg::gate {
namespace {

void add_runs(const Request& request, Sample& sample, Runner& runner,
              const std::function<void()>& after_a_run) {
  runner.prepare(request, sample);
  do {
    const double start = runner.seconds();
    runner.add_run(request, sample);
    sample.seconds += runner.seconds() - start;
    if (after_a_run) after_a_run();
  } while (sample.runs.size() < request.runs && sample.seconds < request.seconds);
}

}  // namespace

void gather(Evidence& evidence, const Policy& policy, Runner& runner,
            const std::function<void()>& after_a_run) {
  for (;;) {
    const Request request = next(evidence, policy);
    if (request.kind == Request::Kind::nothing) return;
    if (request.kind == Request::Kind::other_users) {
      evidence.other_users = runner.other_users();
      continue;
    }
    Sample& sample = evidence.sample(request.reference);
    try {
      add_runs(request, sample, runner, after_a_run);
    } catch (const BaseFailed& failure) {
      sample = {.failure = failure.what()};
    }
  }
}

}  // namespace kg::gate
