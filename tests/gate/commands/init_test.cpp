// ci/consumer.sh builds what init writes, and tests/gate/adoption runs its workflows.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Init : public CommandTest {};

TEST_F(Init, FillsAnEmptyFolderAndSaysWhatComesNext) {
  EXPECT_THAT(
      shell("kernelgate init 'my project' --gpu b200 --repository team/gate@v2"),
      exits(0,
            "Next: cd 'my project' && kernelgate update --gpu native --yes && kernelgate ci --gpu native\n"));
  EXPECT_THAT(read("my project/.github/workflows/kernelgate.yml"),
              AllOf(HasSubstr("uses: team/gate/.github/workflows/reusable-gate.yml@v2\n"),
                    HasSubstr(R"('["b200"]')")));
  EXPECT_EQ(parse_policy(read("my project/baselines/policy.json"), "").limits("a", "t4").tolerance_in_pairs(),
            0.01);
  EXPECT_THAT(shell("kernelgate init --repository nonsense"), exits(2, "write OWNER/NAME"));
}

TEST_F(Init, GatesPushesToTheDefaultBranchWhateverItsName) {
  ASSERT_THAT(shell("kernelgate init"), exits(0));
  EXPECT_THAT(read(".github/workflows/kernelgate.yml"),
              AllOf(HasSubstr("repository.default_branch"), Not(HasSubstr("main"))));
}

TEST_F(Init, WritesPythonIntoAPythonProject) {
  write("a/pyproject.toml", "[project]\ndependencies = ['cupy-cuda13x']");
  write("b/requirements.txt", "triton");
  for (int time = 0; time < 2; ++time)
    ASSERT_THAT(shell("kernelgate init a && kernelgate init b"), AllOf(exits(0), Not(exits(0, "gpu_gate"))));
  EXPECT_THAT(read("a/CMakeLists.txt"), HasSubstr("INSTALL .)"));
  EXPECT_THAT(read("a/benchmarks/test_gate_example.py"), HasSubstr("import cupy"));
  EXPECT_THAT(read("b/CMakeLists.txt"), AllOf(HasSubstr("kernelgate_add_pytest"), Not(HasSubstr("INSTALL"))));
  EXPECT_THAT(read("b/.github/workflows/kernelgate.yml"), HasSubstr("pip install pytest torch"));
  EXPECT_TRUE(fs::exists(path("b/benchmarks/baselines/policy.json")));
}

TEST_F(Init, OverwritesNothing) {
  write("CMakeLists.txt", "project(gpu_gateway)");
  write("gpu_gate/saxpy.cu", "mine");
  fs::create_symlink("nowhere", path("CMakePresets.json"));
  EXPECT_THAT(shell("kernelgate init"),
              AllOf(exits(0, "Kept your CMakeLists.txt"), exits(0, "Wrote gpu_gate/saxpy.hpp"),
                    exits(0, "'add_subdirectory(gpu_gate)' >> CMakeLists.txt && kernelgate")));
  EXPECT_EQ(read("CMakeLists.txt") + read("gpu_gate/saxpy.cu"), "project(gpu_gateway)mine");
  EXPECT_FALSE(fs::exists(path("nowhere")));
  EXPECT_THAT(shell("kernelgate init"), Not(exits(0, "Wrote")));
}

TEST_F(Project, WarnsOfATargetThatIsDefinedTooLate) {
  start("");
  describe("kernelgate_add_benchmark(late PROGRAM late)\nadd_custom_target(late)");
  EXPECT_THAT(in_project("cmake build"), exits(0, "took PROGRAM late for a path"));
}

TEST_F(Project, AnnotatesFilesFromTheTopOfTheRepository) {
  start("");
  write(
      "project/baselines/policy.json",
      R"({"rules": [{"name": "quick", "benchmark": "gemm", "against": "sum", "at_least": 9, "gpus": ["h100"]}]})");
  const std::string gate = "kernelgate run --build build --annotations notes.txt; cat notes.txt";
  EXPECT_THAT(in_project(gate), exits(0, "::error file=baselines/policy.json,line=1,"));
  EXPECT_THAT(in_project("mv .git .. && " + gate),
              exits(0, "::error file=project/baselines/policy.json,line=1,"));
}

TEST_F(Project, AnyGpuCanBeNamedWithoutAPreset) {
  start("");
  set_machine(R"({"gpus": [{"name": "NVIDIA GeForce RTX 4090"}]})");
  EXPECT_THAT(in_project("kernelgate update --gpu rtx4090 --yes"),
              exits(0, "Wrote baselines/nvidia-geforce-rtx-4090/kernels.json"));
  write("project/times.json", R"({"times": {"gemm": [210], "sum": [90]}})");
  EXPECT_THAT(in_project("kernelgate ci --gpu RTX-4090"), exits(1, "+5.0%"));
  write("project/baselines/policy.json",
        R"({"benchmarks": [{"match": "gemm", "gpus": ["rtx4090"], "tolerance": "9%"}]})");
  EXPECT_THAT(in_project("kernelgate ci --gpu rtx4090"), exits(0));
  EXPECT_THAT(in_project("kernelgate ci --gpu rtx409"),
              exits(3, "Expected a GPU named rtx409, found NVIDIA GeForce"));
}

TEST_F(Project, ANewBuildUsesNinjaUnlessTheEnvironmentNamesAGenerator) {
  start("");
  const std::string gate = " kernelgate ci --base main --all --build ";
  EXPECT_THAT(in_project("CMAKE_GENERATOR=" + gate + "../usual"), exits(0));
  EXPECT_TRUE(fs::exists(path("usual/build.ninja")));
  EXPECT_THAT(in_project("CMAKE_GENERATOR='Unix Makefiles'" + gate + "../named"), exits(0));
  EXPECT_TRUE(fs::exists(path("named/Makefile")));
}

TEST_F(Project, EachRunnerReportsUnderTheNameThatItWasGiven) {
  start("");
  set_machine(R"({"gpus": [{"name": "NVIDIA H100 PCIe"}]})");
  ASSERT_THAT(in_project("kernelgate ci --gpu h100-pcie --base main --all --json v.json"), exits(0));
  EXPECT_THAT(in_project("kernelgate report v.json --expect h100-pcie"), exits(0));
  EXPECT_THAT(in_project("kernelgate report v.json --expect h100-pcie --expect h100"),
              exits(3, "No results came from h100:"));
  set_machine(R"({"gpus": []})");
  EXPECT_THAT(in_project("kernelgate ci --gpu native"), exits(3, "found no GPU"));
}

}  // namespace
