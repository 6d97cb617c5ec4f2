// What kernelgate trace makes of a program.
#include "gate/tracing/tracing.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Key;

TEST_F(Tracing, CountsAProgramWithoutRangesAsOne) {
  const Measurements all = traced(
      "malloc 1 3000; pinned 2 50; pool 3 500 800; free 1; malloc 4 100; to_device 50000; fill 100000; peer "
      "150000;"
      "launch _Z5scalePf 10 128; launch _Z5scalePf 10 128; graph node 2 5; to_host 4; sync; blocking_copy "
      "49996");
  ASSERT_THAT(all, ElementsAre(Key("program")));
  const Measured& program = all.at("program");
  EXPECT_EQ(program.counters, (Counters{{"passes", 1},
                                        {"launches", 7},
                                        {"graph_launches", 1},
                                        {"waits", 2},
                                        {"allocations", 4},
                                        {"pool_allocations", 1},
                                        {"peak_device_bytes", 3500},
                                        {"copies_to_device", 1},
                                        {"bytes_to_device", 50000},
                                        {"copies_to_host", 2},
                                        {"bytes_to_host", 50000},
                                        {"copies_on_device", 1},
                                        {"bytes_on_device", 150000},
                                        {"fills", 1}}));
  EXPECT_NEAR(program.runs_us.at(0), 2 + 3 + 4 + 20 + 10 + 3, 0.002);
  EXPECT_EQ(program.kernels.at(1), (Kernel{"scale", 2, "512x1x1", "128x1x1", 32, 8, 1024}));
  EXPECT_EQ(program.spent_us.at("scale"), 20);
}

TEST_F(Tracing, MakesABenchmarkOfEachRange) {
  const Measurements all = traced(
      "push setup; pop; launch outside 1000; malloc 1 100; push epoch; repeat 3 { push step/real_time; "
      "launch a 10;"
      "push step/real_time; launch a 5; pop; push_in CCCL sort; launch b 1; pop_in CCCL; pop }; pop;"
      "push_in mine part; wide; launch c 7; pop_in mine; launch c 1; pop; start late; thread { launch d 3 }; "
      "end");
  ASSERT_THAT(all, ElementsAre(Key("epoch"), Key("größe"), Key("late"), Key("mine:part"), Key("setup"),
                               Key("step/real_time")));
  const std::map<std::string, double> times{
      {"epoch", 48}, {"größe", 8}, {"late", 3}, {"mine:part", 7}, {"step/real_time", 16}};
  for (const auto& [name, time] : times) EXPECT_THAT(all.at(name).runs_us, ElementsAre(time)) << name;
  EXPECT_THAT(all.at("step/real_time").counters,
              IsSupersetOf(Counters{{"passes", 2}, {"launches", 3}, {"peak_device_bytes", 100}}));
  EXPECT_EQ(all.at("setup").status, RunStatus::skipped);
  EXPECT_THAT(all.at("setup").counters, Contains(Counters::value_type{"waits", 0}));
}

TEST_F(Tracing, LeavesOutWarmUpAndAutotuning) {
  const std::string script =
      "push warmup; push step; launch k 900; pop; malloc 1 999; free 1; pop; push step; launch k 500; sync; "
      "pop;"
      "push step; push tune; launch k 700; pop; launch k 10; pop; push step; launch k 10; sync; pop";
  EXPECT_THAT(traced(script, "--skip 'tu*'").at("step").runs_us, ElementsAre(10));
  EXPECT_THAT(traced(script, "--skip tune").at("step").counters,
              IsSupersetOf(Counters{{"waits", 0.5}, {"most_waits", 1}}));
  EXPECT_THAT(traced(script, "--warmup 2").at("step").runs_us, ElementsAre(10));
  EXPECT_THAT(
      traced(script, "--warmup 0 --range step"),
      ElementsAre(testing::Pair("step", testing::Field(&Measured::runs_us, ElementsAre(1220.0 / 3)))));
  const Measured whole =
      traced("push warmup; malloc 1 999; free 1; malloc 2 5; launch k 900; pop; launch k 10", "--name p")
          .at("p");
  EXPECT_THAT(whole.counters, IsSupersetOf(Counters{{"launches", 1}, {"peak_device_bytes", 5}}));
  EXPECT_THAT(trace(script, "--range setp"), exits(2, "--range setp: the program entered no such range"));
}

TEST_F(Tracing, CountsOverlappingStreamsOnceAndCapturedLaunchesNever) {
  EXPECT_THAT(traced("launch a 10 256 0; launch b 8 256 1").at("program").runs_us, ElementsAre(10));
  EXPECT_EQ(traced("capture; launch a 10; end_capture; graph a 10 1").at("program").counter("launches"), 1);
}

TEST_F(Tracing, GivesAThreadsWorkToItsOwnRangesAndToTheMainThreads) {
  const std::string script =
      "push step; launch a 1; thread { launch backward 2 }; thread { push own; launch b 4; thread { push "
      "inner; launch c 8; pop }; pop }; pop";
  const Measurements all = traced(script);
  EXPECT_THAT(all.at("step").runs_us, ElementsAre(15));
  EXPECT_THAT(all.at("own").runs_us, ElementsAre(4));
  EXPECT_THAT(traced(script, "--skip own --skip inner").at("step").runs_us, ElementsAre(3));
  const Measurements warming =
      traced("push step; launch a 1; push warmup; thread { push own; launch b 4; pop }; pop; pop");
  EXPECT_THAT(warming.at("step").runs_us, ElementsAre(1));
  EXPECT_THAT(warming.at("own").runs_us, ElementsAre(4));
}

TEST_F(Tracing, CountsACopyToPageableMemoryAsAWait) {
  EXPECT_THAT(traced("to_host 4; to_pageable 4").at("program").counters,
              IsSupersetOf(Counters{{"waits", 1}, {"bytes_to_host", 8}}));
}

TEST_F(Tracing, SeesNoGapInAnEmptyGraphOrAKilledProcessThatOnlyStartedCuda) {
  EXPECT_EQ(traced("fork { start_cuda; _exit }; empty_graph; launch k 5").at("program").counter("launches"),
            1);
}

TEST_F(Tracing, FollowsChildProcessesAndForks) {
  write("one", "push a; malloc 1 100; launch k 5; pop");
  write("two", "push a; malloc 1 300; launch k 7; pop; push b; launch k 1");
  ASSERT_THAT(shell("kernelgate trace -- sh -c 'fake_cuda_program one; fake_cuda_program two; printf done'"),
              exits(0, "done\n"));
  const Measurements all = read_run(path("trace.json")).benchmarks;
  EXPECT_THAT(all.at("a").counters, IsSupersetOf(Counters{{"passes", 2}, {"peak_device_bytes", 300}}));
  EXPECT_THAT(all.at("b").runs_us, ElementsAre(1));
  EXPECT_EQ(traced("push a; fork { launch k 5 }; pop").at("a").counter("launches"), 1);
  EXPECT_EQ(traced("push a; launch k 5; fork { }; fork { _exit }; pop").at("a").counter("launches"), 1);
}

TEST_F(Tracing, NeverReadsAGapAsZero) {
  const std::string work = "push step; launch k 5; pop;";
  write("policy.json", R"({"budgets": [{"match": "step", "counter": "waits", "at_most": 0}]})");
  ASSERT_THAT(trace(work), exits(0));
  ASSERT_THAT(shell("kernelgate record --baseline base.json trace.json"), exits(0));
  const std::vector<std::array<std::string, 3>> gaps{
      {"KERNELGATE_CUPTI=/none/libcupti.so", work, "CUPTI could not be loaded"},
      {"FAKE_CUPTI_HELD=1", work, "another profiler or debugger holds CUPTI"},
      {"", work + "drop", "CUPTI dropped 7 of its records"},
      {"", "take_buffers;" + work, "no record of the work of 1 call,"},
      {"", work + "take_buffers; push step; graph k 5 2; to_host 4; blocking_copy 4; fill 4; pop",
       "the work of 4 calls"},
      {"", "mute;" + work, "not of the calls that caused it"},
      {"", "finalize;" + work, "took CUPTI over"},
      {"", "push step; fork { launch k 5; _exit }; pop", "fake_cuda_program used the GPU and left its log"},
      {"", "push step; unfinished k; pop", "must wait for the GPU before it exits"},
      {"", "push step; pop", "it never started CUDA"}};
  for (const auto& [variable, script, cause] : gaps) {
    write("script", script);
    EXPECT_THAT(shell(variable + " kernelgate trace -- fake_cuda_program script"), exits(3, cause));
    EXPECT_THAT(shell("kernelgate compare --baseline base.json --policy policy.json trace.json"),
                AllOf(exits(3, cause), exits(3, "1 budget (1 undecided)")));
    EXPECT_THAT(shell("kernelgate record --baseline base.json trace.json"), exits(3, cause));
  }
  const Counters unseen = traced("unrecorded_map; launch k 5").at("program").counters;
  EXPECT_THAT(unseen, AllOf(Contains(Counters::value_type{"allocations", 1}),
                            Not(Contains(Key("peak_device_bytes")))));
}

TEST_F(Tracing, CountsAPoolsGrowthAndMappedMemoryAsAllocations) {
  const auto counters_after = [&](const std::string& pass) {
    return traced("repeat 3 { push step; " + pass + "; pop }").at("step").counters;
  };
  const auto have = [](double allocations) {
    return IsSupersetOf(Counters{{"allocations", allocations}, {"peak_device_bytes", 500}});
  };
  EXPECT_THAT(counters_after("pool 3 500 800; launch k 5; free 3; sync; trim 800"), have(0));
  EXPECT_THAT(counters_after("pool 3 500 800; launch k 5; free 3; sync; trim 0"), have(1));
  EXPECT_THAT(counters_after("map 7 500; launch k 5; free 7"), have(1));
  EXPECT_THAT(counters_after("map 7 500; unrecorded_map; launch k 5; free 7"), have(1));
}

TEST_F(Tracing, CountsWhatPyTorchsCacheHandsOutAndNotWhatItKeeps) {
  const auto peak_of = [&](const std::string& before, const std::string& step) {
    return traced(before + "; push step; launch k 5;" + step + "; pop")
        .at("step")
        .counter("peak_device_bytes");
  };
  const std::string warmed_up = "malloc 9000 7; malloc 1000 900; block 1000 900; block 1000 -900";
  EXPECT_EQ(peak_of(warmed_up, "block 1000 100; block 1000 -100"), 107);
  EXPECT_EQ(peak_of(warmed_up, "block 1000 100; block 1100 200; block 1000 -100; block 1000 50"), 307);
  EXPECT_EQ(peak_of(warmed_up, "free 1000; malloc 1000 500"), 507);
  EXPECT_EQ(peak_of("", "map 1000 500; map 1500 500; block 1000 600"), 600);
  EXPECT_EQ(
      peak_of("capture; end_capture; malloc 1000 900; capture; block 1000 9; block 1000 -9; end_capture", ""),
      900);
}

TEST_F(Tracing, AddsUpTheStepsOfGraphsOwnMemory) {
  EXPECT_EQ(traced("malloc 0 32; malloc 0 64; free 0 96; malloc 1 5; launch k 5")
                .at("program")
                .counter("peak_device_bytes"),
            96);
}

TEST_F(Tracing, GivesAConditionalNodesKernelsToTheRangeThatLaunchedTheGraph) {
  const Measurements all =
      traced("push loop; empty_graph; pop; sleep 1000; push wait; body k 5; body k 5; sync; pop");
  EXPECT_EQ(all.at("loop").counter("launches"), 2);
  EXPECT_EQ(all.at("wait").counter("launches"), 0);
}

TEST_F(Tracing, HasNoVerdictOnARangeWhoseKernelCanLaunchWork) {
  const std::string load = "load " + built_path("tests/gate/tracing/libparent_kernels.a").string();
  for (const std::string kernel : {"parent", "graph_parent"}) {
    EXPECT_THAT(trace(fmt::format("{}; push a; launch {} 5; pop; push b; launch child 5; pop", load, kernel)),
                exits(3, ": " + kernel + " can launch work from the device"));
    EXPECT_EQ(read_run(path("trace.json")).benchmarks.at("b").status, RunStatus::timed);
  }
}

TEST_F(Tracing, NamesThePlantedFaultInEachRecordingAndPassesItsTwin) {
  const auto judge = [&](const std::string& program, const std::string& variant) {
    return shell(
        fmt::format("kernelgate compare --policy '{0}' --baseline '{1}-baseline.json' '{1}-{2}.json'",
                    source_path("tests/gate/planted/traced/policy.json").string(),
                    source_path("tests/gate/data/recordings/h200-traces/" + program).string(), variant));
  };
  EXPECT_THAT(judge("library", "twin"), exits(0, "1 budget (1 held)"));
  EXPECT_THAT(judge("library", "copy"), exits(1, "20 more waits, 20 more copies to the host"));
  EXPECT_THAT(judge("python", "twin"),
              AllOf(exits(0, "2 budgets (2 held)"), exits(0, "torch 2.11.0, triton 3.6.0")));
  EXPECT_THAT(judge("python", "item"), exits(1, "1 more wait, 1 more copy to the host"));
  EXPECT_THAT(judge("python", "block"),
              AllOf(exits(1, "double_kernel: time +889"), exits(1, "grid 65536x1x1 -> 2097152x1x1")));
  EXPECT_THAT(judge("python", "memory"), exits(1, "536.9 MB more peak device memory"));
}

TEST_F(Tracing, LeavesNoResultOfAProgramThatFailsAndOverwritesNoBaseline) {
  ASSERT_THAT(trace("launch k 5"), exits(0));
  ASSERT_THAT(shell("kernelgate record --baseline base.json trace.json"), exits(0));
  EXPECT_THAT(trace("launch k 5; fail"), exits(1, "exited with code 1, so nothing was written"));
  EXPECT_FALSE(fs::exists(path("trace.json")));
  EXPECT_THAT(shell("kernelgate trace -- no_such_program"), exits(2, "it cannot be started"));
  EXPECT_THAT(trace("launch k 5", "-o base.json"), exits(2, "it is a baseline"));
  EXPECT_THAT(trace("launch k 5", "-o script"), exits(2, "would overwrite it"));
}

TEST_F(Tracing, KnowsTheVersionsOfThePythonPackagesThatWereLoaded) {
  write("script", "launch k 5");
  ASSERT_THAT(
      shell("mkdir site-packages && cd site-packages && mkdir -p torch/lib torch-2.11.0+cu130.dist-info "
            "torchvision-0.2.dist-info triton triton-3.6.0.dist-info && cp $BUILD/fake_driver/libcuda.so.1 "
            "torch/lib"),
      exits(0));
  ASSERT_THAT(shell("kernelgate trace -- env LD_PRELOAD=$HERE/site-packages/torch/lib/libcuda.so.1 "
                    "fake_cuda_program script"),
              exits(0));
  EXPECT_EQ(software_in(read_run(path("trace.json")).environment),
            (Environment{{"driver_version", "580.1"}, {"torch_version", "2.11.0+cu130"}}));
}

class PythonPackages : public Tracing {
 protected:
  // The trace of a program that loads a library from that path in site-packages.
  [[nodiscard]] kg::gate::Run loading(const std::string& library) const {
    write("script", "malloc 1 100; launch k 5");
    write("site-packages/" + fs::path{library}.lexically_normal().string(),
          read_file(built_path("fake_driver/libcuda.so.1")));
    EXPECT_THAT(shell("kernelgate trace -- env LD_PRELOAD=$HERE/site-packages/" + library +
                      " fake_cuda_program script"),
                exits(0));
    return read_run(path("trace.json"));
  }
};

TEST_F(PythonPackages, OfNvidiaAreKnownByTheirLibraries) {
  ASSERT_THAT(
      shell("mkdir site-packages && cd site-packages && mkdir -p torch/lib nvidia_cublas-13.1.0.3.dist-info "
            "nvidia_cudnn_cu13-9.19.0.56.dist-info nvidia_cudnn_frontend-1.2.dist-info"),
      exits(0));
  EXPECT_EQ(software_in(loading("torch/lib/../../nvidia/cudnn/lib/libcudnn.so.9").environment),
            (Environment{{"driver_version", "580.1"}, {"cudnn_version", "9.19.0.56"}}));
  EXPECT_EQ(software_in(loading("nvidia/cu13/lib/libcublas.so.13").environment),
            (Environment{{"driver_version", "580.1"}, {"cublas_version", "13.1.0.3"}}));
}

TEST_F(PythonPackages, WithAPoolOfTheirOwnLeaveThePeakUnknown) {
  EXPECT_THAT(loading("numpy/core.so").benchmarks.at("program").counters, Contains(Key("peak_device_bytes")));
  EXPECT_THAT(loading("cupy/cuda/memory.so").benchmarks.at("program").counters,
              AllOf(Contains(Key("waits")), Not(Contains(Key("peak_device_bytes")))));
}

}  // namespace
