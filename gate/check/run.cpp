#include "kernelgate/check/run.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "check/fences.hpp"
#include "check/poison_runs.hpp"
#include "check/precision.hpp"
#include "check/value_sweep.hpp"

namespace kg {
namespace {

using detail::catching_cuda_errors;
using detail::GuardedMemory;
using detail::Purpose;
using detail::Rig;
using detail::Shade;

using Step = std::function<Check(Rig&)>;

Check in_a_rig(const Workload& workload, const Step& step) {
  return catching_cuda_errors([&] {
    Rig rig{workload, Purpose::test};
    return step(rig);
  });
}

// Runs `variation` only for a workload that is right when run plainly, so that its failure means what it
// says.
Check after_a_plain_run(const Workload& workload, const Step& variation) {
  return in_a_rig(workload, [&](Rig& rig) {
    rig.execute(rig.all(Shade::nan));
    const Check plain = rig.inspect();
    return plain.ok() ? variation(rig) : plain;
  });
}

Check after_the_fences(const Workload& workload, const Step& rest) {
  // The sanitizer sees everything in one run, and the other checks would only repeat it, slowly.
  if (detail::under_sanitizer() || detail::under_delays()) return run(workload);
  return catching_cuda_errors([&] {
    detail::Fences fences{workload};
    Rig rig{workload, Purpose::test};
    const Check check = fences.check(rig);
    return check.ok() ? rest(rig) : check;
  });
}

Check with_late_inputs(Rig& rig) {
  const Check late = catching_cuda_errors([&] {
    rig.execute_with_late_inputs(rig.workload().launch);
    return rig.inspect();
  });
  return expect(
      late.ok(),
      "the result is right only if the inputs are ready before launch(), so some of its work is not "
      "ordered on the stream that it is given.\n" +
          late.describe(),
      Fault::wrong_stream);
}

Check as_a_graph(Rig& rig) {
  std::optional<GraphExec> graph;
  try {
    graph.emplace(Graph::capture(rig.workload().launch));
  } catch (const CudaError& error) {
    return Check::fail(Fault::not_capturable, error.what());
  }
  KG_CUDA(cudaDeviceSynchronize());  // for work that escaped the capture
  for (const Shade shade : {Shade::nan, Shade::huge}) {
    rig.execute(rig.all(shade), [&](cudaStream_t stream) { graph->launch(stream); });
    const Check replay = rig.inspect();
    if (!replay.ok()) {
      return Check::fail(Fault::not_capturable,
                         "the captured graph does not do all the work.\n" + replay.describe());
    }
  }
  return Check::pass();
}

Check repeatedly(Rig& rig, int runs) {
  if (std::ranges::none_of(rig.buffers(), &GuardedMemory::is_result)) {
    return Check::fail(Fault::nothing_checked, "the workload has no Output or InOut buffer to compare");
  }
  const Check steady = detail::same_results_each_run(rig, Shade::nan, runs);
  return steady & rig.inspect();
}

// For a workload that is right when run plainly.
Check in_every_other_way(Rig& rig) {
  const Workload& workload = rig.workload();
  Check check = with_late_inputs(rig);
  if (check.ok() && !workload.waits_on_host && !workload.on_default_stream) check &= as_a_graph(rig);
  if (check.ok() && !workload.any_order) check &= repeatedly(rig, kDeterminismRuns);
  if (check.ok() && rig.can_vary_inputs()) check &= detail::sweep_values(rig);
  if (check.ok() && workload.precision) check &= detail::probe_precision(rig);
  // A pool that leaks may take a new slab only every so many launches.
  return check.ok() ? detail::leaks_since_the_first_launch(rig) : check;
}

}  // namespace

Check run(const Workload& workload) {
  return in_a_rig(workload, detail::run_under_each_poison);
}

Check check_bounds(const Workload& workload) {
  return after_the_fences(workload, [](Rig& /*rig*/) { return Check::pass(); });
}

Check check_stream_use(const Workload& workload) {
  return after_a_plain_run(workload, with_late_inputs);
}

Check check_capture(const Workload& workload) {
  return after_a_plain_run(workload, as_a_graph);
}

Check check_determinism(const Workload& workload, int runs) {
  if (runs < 2) throw std::invalid_argument("a check of determinism needs at least two runs");
  if (detail::under_sanitizer()) return run(workload);
  return in_a_rig(workload, [&](Rig& rig) { return repeatedly(rig, runs); });
}

Check check_values(const Workload& workload) {
  return in_a_rig(workload, [](Rig& rig) {
    if (!rig.can_vary_inputs()) {
      return Check::fail(Fault::nothing_checked,
                         "no buffer allows other values; declare one with kg::AnyFinite or the like");
    }
    return detail::sweep_values(rig);
  });
}

Check check_precision(const Workload& workload) {
  return after_a_plain_run(workload, detail::probe_precision);
}

Check check_all(const Workload& workload) {
  if (detail::under_delays() && !workload.any_order) {
    return in_a_rig(workload, [](Rig& rig) {
      const Check check = detail::run_under_each_poison(rig);
      return check.ok() ? repeatedly(rig, kDeterminismRuns) : check;
    });
  }
  return after_the_fences(workload, in_every_other_way);
}

}  // namespace kg
