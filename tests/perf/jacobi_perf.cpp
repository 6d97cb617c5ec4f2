#include <kernelgate/benchmark.hpp>

#include "workloads/jacobi.hpp"

namespace {

bool register_strategies(const std::string& size, const workloads::JacobiSetup& setup) {
  for (const auto& named : workloads::kJacobiStrategies) {
    kg::register_benchmark(std::string{"jacobi/"} + named.second + "/" + size,
                           [=] { return workloads::Jacobi{named.first, setup}; });
  }
  return true;
}

const bool kRegistered = register_strategies("4096x4096", workloads::kLargeJacobi) &&
                         register_strategies("64x64", workloads::kSmallJacobi);

}  // namespace
