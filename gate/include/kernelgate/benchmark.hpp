// Registers workloads with Google Benchmark. A wrong result is reported as an error, not as a time.
#pragma once

#include <optional>
#include <string>

#include "kernelgate/bench/timer.hpp"
#include "kernelgate/workload.hpp"

namespace kg {

// Makes no CUDA call; the workload is built when the benchmark runs. Always returns true.
bool register_benchmark(const std::string& name, WorkloadFactory factory,
                        std::optional<Mode> mode = std::nullopt, const char* file = __builtin_FILE(),
                        int line = __builtin_LINE());

// Names the GPU and driver in the result file. For a main() of your own: call it before running benchmarks.
void add_gpu_context();

// The main() that kernelgate_add_benchmark links unless the program has one.
int benchmark_main(int argc, char** argv);

}  // namespace kg

#define KERNELGATE_JOIN_TOKENS(left, right) left##right
#define KERNELGATE_JOIN(left, right) KERNELGATE_JOIN_TOKENS(left, right)
#define KERNELGATE_BENCHMARK_IN(mode, name, ...)                                           \
  [[maybe_unused]] static const bool KERNELGATE_JOIN(kernelgate_benchmark_, __COUNTER__) = \
      ::kg::register_benchmark(name, [] { return __VA_ARGS__; }, mode, __FILE__, __LINE__)

// KERNELGATE_BENCHMARK("saxpy/64M", Saxpy{64 << 20}) times it cold, or by the wall clock if it waits on the
// host.
#define KERNELGATE_BENCHMARK(name, ...) KERNELGATE_BENCHMARK_IN(std::nullopt, name, __VA_ARGS__)
#define KERNELGATE_BENCHMARK_HOT(name, ...) KERNELGATE_BENCHMARK_IN(::kg::Mode::hot, name, __VA_ARGS__)
#define KERNELGATE_BENCHMARK_WALL(name, ...) KERNELGATE_BENCHMARK_IN(::kg::Mode::wall, name, __VA_ARGS__)
