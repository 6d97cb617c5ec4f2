// The search for a cause, with stand-ins for nvdisasm and Nsight Compute.
#include "gate/tracing/tracing.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Investigating : public Tracing {
 protected:
  void SetUp() override {
    write("project/k.cu", "first();\nout[i] = in[8 * i];\n");
    write("project/script", script_of("2", 400));
    tool("nvdisasm", R"(printf '//## File "%s/project/k.cu", line 2\n/*0000*/ LDG.E R1, [R2] ;\n' "$HERE")");
    // Only the change's loads are uncoalesced.
    tool("ncu", R"sh(echo "$@" >> $HERE/ncu.log
      for word; do case $word in --log-file=*) log=${word#*=};; esac; done
      grep -q times_3 script && sectors=32 || sectors=4
      echo '"launch__grid_dim_x","launch__grid_dim_y","launch__grid_dim_z","launch__block_dim_x","launch__block_dim_y","launch__block_dim_z","inst_executed","memory_l2_theoretical_sectors_global","memory_l2_theoretical_sectors_global_ideal"
"inst"
"256","1","1","256","1","1","1 (0x10: 1)","0 (0x10: '$sectors')","4 (0x10: 4)"' > $log)sh");
    start("kernelgate_add_trace(p COMMAND fake_cuda_program script)");
    write("project/script", script_of("3", 500));
  }
  static std::string script_of(const std::string& factor, int time_us) {
    return fmt::format(
        "load {}{}.a; repeat 3 {{ push one; launch library_kernel {}; pop; push two; launch library_kernel "
        "{}; pop }}",
        built_path("tests/gate/tracing/libtimes_").string(), factor, time_us, time_us + 400);
  }
  void tool(const std::string& name, const std::string& script) const {
    fs::permissions(write("tools/" + name, "#!/bin/sh\n[ $1 = --version ] && exit\n" + script),
                    fs::perms::owner_all);
  }
  [[nodiscard]] Exit gate(const std::string& variables = "") const {
    return in_project("PATH=$HERE/tools:$PATH " + variables +
                      " kernelgate ci --base HEAD --annotations ../notes");
  }
};

TEST_F(Investigating, NamesTheCauseAndAnnotatesItsLine) {
  EXPECT_THAT(gate(), exits(1,
                            "slower\n    library_kernel: loads are no longer coalesced, 8.0 sectors where "
                            "1.0 is ideal\n    k.cu:2\n"));
  EXPECT_THAT(read("notes"), HasSubstr("::error file=k.cu,line=2,"));
  EXPECT_THAT(read("project/build/kernelgate/report.html"),
              AllOf(HasSubstr("out[i] = in[8 * i];"), HasSubstr("sectors loaded, over the ideal")));
  // The first pass of each range is its warm-up.
  EXPECT_THAT(read("ncu.log"),
              AllOf(HasSubstr("--clock-control=none"), HasSubstr("=library_kernel --launch-skip=2 "),
                    HasSubstr("--launch-skip=3 ")));
}

TEST_F(Investigating, SaysOnceThatCountersAreForbiddenAndGuessesNothing) {
  tool("ncu", "echo tried >> $HERE/ncu.log; echo ==ERROR== ERR_NVGPUCTRPERM");
  const Exit exit = gate();
  EXPECT_THAT(exit, AllOf(exits(1, "library_kernel: no cause found"),
                          exits(1, "NVreg_RestrictProfilingToAdminUsers=0")));
  EXPECT_EQ(exit.output.find("NVreg"), exit.output.rfind("NVreg"));
  EXPECT_LE(lines_of(read("ncu.log")).size(), 2U);
}

TEST_F(Investigating, LooksIntoTheWorstRowWhateverTheLimitAndIntoNoGreenOne) {
  EXPECT_THAT(gate("KERNELGATE_EXPLAIN_SECONDS=0.001"),
              AllOf(exits(1, "no longer coalesced"), exits(1, "no cause found")));
  EXPECT_THAT(read("ncu.log"), Not(HasSubstr("--launch-skip=3 ")));
  fs::remove(path("ncu.log"));
  EXPECT_THAT(gate("KERNELGATE_EXPLAIN_SECONDS=0"), exits(1));
  write("project/script", script_of("3", 300));
  EXPECT_THAT(gate(), exits(0));
  EXPECT_FALSE(fs::exists(path("ncu.log")));
}

}  // namespace
