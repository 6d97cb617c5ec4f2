// Traced programs, budgets and traced causes in a project's gate.
#include "gate/tracing/tracing.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::string loop_of(const std::string& step) {
  return "malloc 1 64000000; repeat 4 { push step; " + step + "; pop }";
}

class TracedGate : public Tracing {
 protected:
  void start_with(const std::string& script, const std::string& policy, const std::string& line = kTraced) {
    write("project/script", script);
    write("project/baselines/policy.json", policy);
    start(line);
  }
  void record() const {
    ASSERT_THAT(in_project("kernelgate update --build build --yes && git add -A && git commit -qm baselines"),
                exits(0));
  }
  [[nodiscard]] Exit gate(const std::string& script, const std::string& variables = "") const {
    write("project/script", script);
    return in_project("cmake build > /dev/null && " + variables + " kernelgate run --build build p");
  }

  static constexpr const char* kTraced = "kernelgate_add_trace(p COMMAND fake_cuda_program script)";
  static constexpr const char* kTimesItself =
      R"(kernelgate_add_benchmark(p PROGRAM "$ENV{BUILD}/bin/fake_cuda_program" ARGS "${CMAKE_SOURCE_DIR}/script"))";
  static constexpr const char* kOnTheBase = "KERNELGATE_BASE=HEAD";
};

TEST_F(TracedGate, FailsEachKindOfChangeWithItsCauseAgainstEitherReference) {
  const std::string load = "load " + built_path("tests/gate/tracing/libtimes_").string();
  const std::string step = "launch softmax 100; launch library_kernel 400";
  const std::string same = load + "2.a;" + loop_of(step);
  start_with(same, R"({"budgets": [{"match": "step", "counter": "waits", "at_most": 0},
                                   {"match": "step", "counter": "peak_device_bytes", "better": "lower"}]})");
  record();
  const std::vector<std::pair<std::string, std::string>> changes{
      {load + "2.a;" + loop_of(step + "; to_host 4; sync"),
       "1 more copy to the host, 4 B more copied to the host, 1 more wait"},
      {load + "2.a;" + loop_of("launch softmax 131 32; launch library_kernel 400"),
       "softmax: time +31.0%, grid 256x1x1 -> 2048x1x1, block 256x1x1 -> 32x1x1, machine code unknown\n\n"},
      {load + "3.a;" + loop_of("launch softmax 110; launch library_kernel 450; to_host 64000000"),
       "slower\n    1 more copy to the host, 64 MB more copied to the host, which takes 1.281 ms\n"},
      {"malloc 2 64000000;" + same, "128 MB, was 64 MB  broken\n    64 MB more peak device memory"}};
  for (const char* reference : {"", kOnTheBase}) {
    EXPECT_THAT(gate(same + ";", reference), exits(0, "1 benchmark (1 ok), 2 budgets (2 held)"));
    for (const auto& [script, cause] : changes) EXPECT_THAT(gate(script, reference), exits(1, cause));
    EXPECT_THAT(gate(same + ";", std::string{"FAKE_CUPTI_HELD=1 "} + reference), exits(3, "holds CUPTI"));
    EXPECT_THAT(gate(loop_of(""), reference), exits(1, "it gave the GPU no work"));
  }
}

TEST_F(TracedGate, AcceptsAWorseCountOnlyWithAReason) {
  start_with(loop_of("launch k 100"),
             R"({"budgets": [{"match": "step", "counter": "waits", "better": "lower"}]})");
  record();
  const std::string worse = loop_of("launch k 100; sync");
  EXPECT_THAT(gate(worse, kOnTheBase), exits(1, "accept the change: "));
  EXPECT_THAT(in_project("kernelgate update --build build --yes"),
              exits(1, "its recorded waits goes from 0 to 1; needs a reason"));
  ASSERT_THAT(in_project("kernelgate update --build build --yes --reason 'logs the loss'"), exits(0));
  EXPECT_THAT(gate(worse, kOnTheBase), exits(0, "accepted in this change: logs the loss"));
  EXPECT_THAT(gate(loop_of("launch k 100; sync; sync"), kOnTheBase), exits(1, "2, was 1"));
  EXPECT_THAT(in_project("kernelgate review --against HEAD"), exits(0, "from 0 to 1. Reason: logs the loss"));
  EXPECT_THAT(
      in_project("sed -i 's/logs the loss//' baselines/h100/p.json && kernelgate review --against HEAD"),
      exits(1, "No reason"));
}

TEST_F(TracedGate, BlamesAChangeForALimitOnlyIfItBreaksItOrSetsIt) {
  const std::string script = loop_of("launch k 100; sync; sync");
  start_with(script, R"({"budgets": [{"match": "step", "counter": "waits", "at_most": 1}]})");
  EXPECT_THAT(gate(script + ";", kOnTheBase), exits(0, "the base is as far beyond it"));
  EXPECT_THAT(gate(loop_of("launch k 100; sync; sync; sync"), kOnTheBase), exits(1, "3, at most 1"));
  write("project/baselines/policy.json",
        R"({"budgets": [{"match": "step", "counter": "waits", "at_most": 0}]})");
  EXPECT_THAT(gate(script, kOnTheBase), exits(1, "2, at most 0"));
}

TEST_F(TracedGate, PassesItsOptionsAndNeedsAReasonToLeaveOutMore) {
  const std::string script = "push a; launch k 100; push log; sync; pop; pop;";
  start_with("push tune; launch k 900; pop; push b; launch k 1; pop;" + script + script, "{}",
             R"(kernelgate_add_trace(p COMMAND fake_cuda_program script RANGES a "tu*" SKIP tune WARMUP 1))");
  record();
  EXPECT_THAT(gate(script + script, kOnTheBase), exits(0, "1 benchmark (1 ok)"));
  EXPECT_THAT(gate("launch k 100", kOnTheBase), exits(1, "entered none of the ranges a, tu*"));
  const std::string thrice = script + script + script;
  for (const auto& [edit, mode] : std::map<std::string, std::string>{
           {"s/SKIP tune/& log/", "by a trace without log and tune"},
           {"s/WARMUP 1/WARMUP 2/", "by a trace after 2 passes without tune"},
           {"s/WARMUP 1/WARMUP 3/", "by a trace from its first pass without tune"}}) {
    ASSERT_THAT(in_project("git checkout -q . && sed -i '" + edit + "' CMakeLists.txt"), exits(0));
    for (const char* reference : {"", kOnTheBase})
      EXPECT_THAT(gate(thrice, reference), exits(1, "now timed " + mode));
  }
}

TEST_F(TracedGate, ImportsTheBasesOwnPackageHoweverPipHasLinkedIt) {
  const std::string package = path("project/lib/model/__init__.py");
  write("project/lib/model/__init__.py", "SCRIPT = 'launch k 100'");
  write("project/train.py",
        "import model, subprocess\nsubprocess.run(['fake_cuda_program', '/dev/stdin'], input=model.SCRIPT, "
        "text=True)");
  write("by_path/sitecustomize.py", "import sys\nsys.path.append('" + path("project/lib") + "')");
  write("by_finder/sitecustomize.py", R"(import importlib.util, sys
class Finder:
    def find_spec(name, *rest):
        return importlib.util.spec_from_file_location(name, ')" +
                                          package + R"(') if name == 'model' else None
sys.meta_path.append(Finder))");
  start_with("", "{}", "kernelgate_add_trace(p COMMAND python3 -B train.py)");
  write("project/lib/model/__init__.py", "SCRIPT = 'launch k 110'");
  for (const std::string install : {"by_path", "by_finder"})
    EXPECT_THAT(gate("", "PYTHONPATH=$HERE/" + install + ' ' + kOnTheBase),
                exits(1, "1 benchmark (1 slower)"));
}

TEST_F(TracedGate, HasItsPolicysNamesCheckedAgainstTheRangesThatRan) {
  const std::string policy = R"({"budgets": [{"match": "step", "counter": "waits", "at_most": 0}]})";
  start_with(loop_of("launch k 100"), policy);
  const std::string whole_gate = "KERNELGATE_BASE=HEAD ctest --test-dir build -j 4";
  write("project/script", loop_of("launch k 100; sync"));
  EXPECT_THAT(in_project(whole_gate), AllOf(exits(8, "broken"), Not(exits(8, "the pattern"))));
  write("project/script", loop_of("launch k 100;"));
  EXPECT_THAT(in_project(whole_gate), AllOf(exits(0), Not(exits(0, "the pattern"))));
  EXPECT_THAT(in_project("kernelgate audit --build build"),
              AllOf(exits(0, "p names its benchmarks only by running"), Not(exits(0, "Correct"))));
  ASSERT_THAT(in_project("sed -i s/step/stpe/ baselines/policy.json && git commit -qm typo baselines"),
              exits(0));
  EXPECT_THAT(in_project(whole_gate), exits(8, R"(the pattern "stpe" matches no benchmark)"));
}

TEST_F(TracedGate, AsksNVBenchForTheOneStateThatIsSlower) {
  write("project/nvbench.sh", R"sh(cd "$(dirname "$0")"
    if [ "$1" = --json ]; then sed "s/TIME/$(cut -d ' ' -f 3 script)e-6/" result > "$2"; exit; fi
    [ "$(printf '%s|' "$@")" = '--profile|--benchmark|a/b|--axis|T=long int|--axis|N[pow2]=20|--axis|W=x/y|' ] &&
    fake_cuda_program script)sh");
  write("project/result",
        R"({"benchmarks": [{"name": "a/b", "states": [{"name": "Device=0 T=long int N=2^20 W=x/y",
    "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "TIME"}]}]}]}]})");
  start_with("launch k 100", "{}",
             R"(kernelgate_add_benchmark(p PROGRAM /bin/sh NVBENCH ARGS "${CMAKE_SOURCE_DIR}/nvbench.sh"))");
  EXPECT_THAT(gate("launch k 131", kOnTheBase), exits(1, "k: time +31.0%"));
}

TEST_F(TracedGate, TracesAGoogleBenchmarkProgramForItsCausesAndItsBudgets) {
  const auto script_of = [](const std::string& more) {
    return "to_device 9; benchmark free { launch k 200000; " + more + " }; benchmark timed 0.1 { launch k " +
           (more.empty() ? "20000" : "30000 64") + " }";
  };
  start_with(script_of(""), R"({"budgets": [{"match": "free", "counter": "launches", "better": "lower"}]})",
             kTimesItself);
  record();
  for (const char* reference : {"", kOnTheBase}) {
    EXPECT_THAT(gate(script_of("to_host 640000000; sync; sync"), reference),
                AllOf(exits(1, "640 MB more copied to the host, which takes 12.80 ms\n"),
                      exits(1, "k: time +50.0%, grid 256x1x1 -> 1024x1x1"), exits(1, "1 budget (1 held)")));
    EXPECT_THAT(gate(script_of("launch small 1"), reference), exits(1, "2, was 1"));
    EXPECT_THAT(gate(script_of("") + ";", std::string{"FAKE_CUPTI_HELD=1 "} + reference),
                exits(3, "it could not be traced: another profiler"));
  }
  write("project/baselines/policy.json", "{}");
  EXPECT_THAT(gate(script_of("to_host 640000000")), exits(1, "640 MB more copied to the host"));
  EXPECT_THAT(gate(script_of("to_host 640000000"), "FAKE_CUPTI_HELD=1"),
              exits(1, "p could not be traced for the cause: another profiler"));
}

TEST_F(TracedGate, TakesNoTimeFromALoopThatDoesNotWaitForTheGpu) {
  start_with("", "{}", kTimesItself);
  const auto update = [&](const std::string& script) {
    write("project/script", script);
    return in_project(
        "rm -rf baselines/h100; KERNELGATE_BUDGET_SECONDS=1 kernelgate update --build build --yes");
  };
  const auto is_refused = exits(3, "it times only the launch");
  const auto is_timed = Not(testing::Field(&Exit::output, HasSubstr("only the launch")));
  const std::string set_up = "blocking_copy 4; launch init 9000000; sync;";
  EXPECT_THAT(update(set_up + "on_the_host a 5 { launch k 900000; launch small 1 }"), is_refused);
  EXPECT_THAT(update("on_the_host a 5 { to_device 90000000000 }"), is_refused);
  EXPECT_THAT(gate("on_the_host a 5 { launch k 900000 }"), is_refused);
  // It waits; it takes as long as the GPU does; it gives the GPU work only in its set-up.
  for (const std::string loop : {"launch k 900000; sync", "launch k 1000; sleep 1000", "sleep 1"})
    EXPECT_THAT(update(fmt::format("{} on_the_host a 5 {{ {} }}", set_up, loop)), is_timed);
  EXPECT_THAT(read("project/build/kernelgate/results/p/run-1.json"), HasSubstr("a/iterations:5"));
}

TEST_F(TracedGate, HoldsOnlyTheHostsCountsOfAKernelThatCanLaunchWork) {
  const std::string script = "load " + built_path("tests/gate/tracing/libparent_kernels.a").string() +
                             "; benchmark a { launch parent 200000 }";
  start_with(script, R"({"budgets": [{"match": "a", "counter": "launches", "at_most": 1},
                                     {"match": "a", "counter": "waits", "at_most": 0}]})",
             kTimesItself);
  EXPECT_THAT(gate(script + ";", kOnTheBase),
              AllOf(exits(3, "parent can launch work from the device"), exits(3, "1 undecided, 1 held")));
}

}  // namespace
