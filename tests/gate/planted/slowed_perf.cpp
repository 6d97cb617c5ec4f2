// The suite's benchmarks above 40 µs, under their own names, with PLANTED_PERCENT more work.
// ci/figures.sh puts this program in place of the real ones.
#include <cstdlib>
#include <kernelgate/benchmark.hpp>

#include "workloads/fusion.hpp"
#include "workloads/jacobi.hpp"
#include "workloads/scale.hpp"

namespace {

using workloads::Path;

std::size_t planted(std::size_t size) {
  const char* percent = std::getenv("PLANTED_PERCENT");
  return size + size * std::stoul(percent == nullptr ? "0" : percent) / 100;
}

constexpr std::size_t kLarge = std::size_t{1} << 28U;

workloads::Jacobi jacobi(workloads::JacobiStrategy strategy) {
  workloads::JacobiSetup setup = workloads::kLargeJacobi;
  setup.rows = planted(setup.rows);
  return {strategy, setup};
}

KERNELGATE_BENCHMARK("scale/textbook/256M", workloads::scale(kernels::scale_textbook, planted(kLarge)));
KERNELGATE_BENCHMARK("scale/tuned/256M", workloads::scale(kernels::scale_tuned, planted(kLarge)));
KERNELGATE_BENCHMARK("fusion/times_two_then_three/256M", times_six(Path::unfused, planted(kLarge)));
KERNELGATE_BENCHMARK("fusion/times_six/256M", times_six(Path::fused, planted(kLarge)));
KERNELGATE_BENCHMARK("fusion/gelu_unfused/16384x4096",
                     workloads::GeluChain{Path::unfused, planted(16384), 4096});
KERNELGATE_BENCHMARK("fusion/gelu_fused/16384x4096", workloads::GeluChain{Path::fused, planted(16384), 4096});
KERNELGATE_BENCHMARK("jacobi/while_graph/4096x4096", jacobi(workloads::JacobiStrategy::while_graph));
KERNELGATE_BENCHMARK("jacobi/cooperative/4096x4096", jacobi(workloads::JacobiStrategy::cooperative));
KERNELGATE_BENCHMARK("jacobi/tail_launch/4096x4096", jacobi(workloads::JacobiStrategy::tail_launch));

}  // namespace
