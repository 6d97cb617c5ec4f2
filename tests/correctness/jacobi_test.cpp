#include "workloads/jacobi.hpp"

#include <cmath>
#include <kernelgate/test.hpp>
#include <limits>

namespace {

using kernels::JacobiResult;
using workloads::Jacobi;
using workloads::JacobiSetup;
using workloads::JacobiStrategy;
using workloads::kJacobiStrategies;
using workloads::kSmallJacobi;

struct Solved {
  JacobiResult result;
  std::vector<float> x;
};

// For starts and right-hand sides that the workload does not generate.
Solved solve(JacobiStrategy strategy, const JacobiSetup& setup, const std::vector<float>& b,
             const std::vector<float>& guess) {
  const kg::Input<float> device_b{b};
  kg::InOut<float> x{guess};
  kg::Scratch<float> scratch{b.size()};
  kernels::JacobiSolver solver{strategy,
                               {device_b.device(), x.device(), scratch.device(), setup.rows, setup.columns,
                                setup.diagonal, setup.tolerance, setup.max_iterations}};
  const JacobiResult result = solver.solve(kg::Stream{}.get());
  EXPECT_THAT(device_b.intact() & x.intact() & scratch.intact(), kg::IsCorrect());
  return {result, x.download()};
}

std::vector<float> filled(float value, const JacobiSetup& setup = kSmallJacobi) {
  return std::vector(setup.rows * setup.columns, value);
}

class JacobiTest : public kg::GpuTestWithParam<std::pair<JacobiStrategy, const char*>> {
 protected:
  static JacobiStrategy strategy() { return GetParam().first; }
};

INSTANTIATE_TEST_SUITE_P(, JacobiTest, testing::ValuesIn(kJacobiStrategies), [](const auto& named) {
  const bool launched_by_the_device =
      named.param.first == JacobiStrategy::tail_launch || named.param.first == JacobiStrategy::while_graph;
  return std::string{named.param.second} + (launched_by_the_device ? "_MemcheckOnly" : "");
});

TEST_P(JacobiTest, AgreesWithTheCpuSolver) {
  EXPECT_THAT(kg::check_all(Jacobi{strategy(), kSmallJacobi}), kg::IsCorrect());
  for (const auto [rows, columns] :
       std::vector<kg::Shape>{{1, 1}, {1, 97}, {97, 1}, {17, 65}, {15, 63}, {65537, 2}}) {
    ASSERT_THAT(kg::run(Jacobi{strategy(), {rows, columns, 12.0F, 1e-3F}}), kg::IsCorrect())
        << rows << "x" << columns;
  }
}

TEST_P(JacobiTest, StopsAtTheCapAtAConvergedStartAndAtNan) {
  for (const unsigned cap : {0U, 1U, 8U}) {
    JacobiSetup capped = kSmallJacobi;
    capped.max_iterations = cap;
    const Solved solved = solve(strategy(), capped, filled(1), filled(0));
    EXPECT_EQ(solved.result.iterations, cap);
    EXPECT_FALSE(solved.result.converged);
    const std::size_t cells = solved.x.size();
    const auto expected = kernels::jacobi_reference(
        {std::vector(cells, 1.0), capped.columns, capped.diagonal}, std::vector(cells, 0.0), 0, cap);
    // All terms are positive, and each sweep rounds four times.
    EXPECT_THAT(kg::compare(solved.x, expected.x, kg::Near{0, 4 * cap * kg::unit_roundoff<float>()}),
                kg::IsCorrect());
  }

  const Solved first = solve(strategy(), kSmallJacobi, filled(1), filled(0));
  const Solved again = solve(strategy(), kSmallJacobi, filled(1), first.x);
  EXPECT_EQ(again.result.iterations, 0U);
  EXPECT_TRUE(again.result.converged);
  EXPECT_THAT(kg::compare(again.x, first.x, kg::Bitwise{}), kg::IsCorrect());

  std::vector<float> with_nan = filled(1);
  with_nan.at(2077) = std::numeric_limits<float>::quiet_NaN();
  for (const Solved& poisoned : {solve(strategy(), kSmallJacobi, with_nan, filled(0)),
                                 solve(strategy(), kSmallJacobi, filled(1), with_nan)}) {
    EXPECT_TRUE(std::isnan(poisoned.result.residual));
    EXPECT_FALSE(poisoned.result.converged);
    EXPECT_EQ(poisoned.result.iterations, 0U);
  }
}

using JacobiStrategies = kg::GpuTest;

// Inside the WHILE node, racecheck and synccheck report a barrier that they accept in the same kernel here.
TEST_F(JacobiStrategies, TheWhileGraphsKernelSweepsOutsideItsGraphToo) {
  const Jacobi jacobi{JacobiStrategy::while_graph, kSmallJacobi};
  jacobi.solver.launch_kernel(nullptr);
  const auto first_iterate = [&](std::size_t i) { return jacobi.b[i] / kSmallJacobi.diagonal; };
  EXPECT_THAT(kg::compare(jacobi.scratch, first_iterate, kg::Bitwise{}), kg::IsCorrect());
}

TEST_F(JacobiStrategies, AllFiveAgreeBitForBitMemcheckOnly) {
  // The second has more tiles than resident blocks. The third runs past the limit of 2,048 pending launches.
  for (const JacobiSetup& setup :
       {kSmallJacobi, JacobiSetup{1031, 1013, 6.0F, 1e-4F}, JacobiSetup{200, 8, 4.0F, -1.0F, 2100}}) {
    const std::vector<float> b = kg::Input<float>{setup.rows * setup.columns, kg::Uniform{-1, 1}}.host();
    const Solved first = solve(JacobiStrategy::host_loop, setup, b, filled(0, setup));
    EXPECT_GT(first.result.iterations, 10U);
    for (const auto& [strategy, name] : kJacobiStrategies) {
      const Solved other = solve(strategy, setup, b, filled(0, setup));
      EXPECT_EQ(other.result.iterations, first.result.iterations) << name;
      EXPECT_EQ(kg::to_bits(other.result.residual), kg::to_bits(first.result.residual)) << name;
      EXPECT_THAT(kg::compare(other.x, first.x, kg::Bitwise{}), kg::IsCorrect()) << name;
    }
  }
}

}  // namespace
