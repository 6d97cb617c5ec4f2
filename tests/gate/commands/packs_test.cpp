// A run that is built on one machine, and run on one or several others.
#include "builds/packs/architectures.hpp"
#include "formats/pack.hpp"
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Packs : public Checkout {
 protected:
  [[nodiscard]] Exit pack(const std::string& options = "--base main") const {
    return run("echo '{\"gpus\": []}' >../none; FAKE_MACHINE=$HERE/none kernelgate ci --pack ../pack " +
               options);
  }
  // With no checkout, no cache, no git and no compiler.
  [[nodiscard]] Exit run_elsewhere(const std::string& options = "") const {
    return shell(R"sh(rm -rf project cache system; mkdir -p tools
      for tool in cmake ctest tar gzip ldd sh echo dirname; do ln -sf "$(which $tool)" tools; done
      PATH=$HERE/tools $BUILD/bin/kernelgate ci --from pack )sh" +
                 options);
  }
};

TEST_F(Packs, RunAtAnotherPathWithTheirOwnLibrariesAndData) {
  write("system/scale.c", "int scale(void) { return 100; }");
  write("project/factor", "1");
  write("project/factor.c", R"(#include <stdio.h>
int factor(void) { return getc(fopen(DATA "/factor", "r")) - '0'; })");
  write("project/main.c", R"(#include <stdio.h>
int factor(void), scale(void);
int main(int count, char** words) { return fprintf(fopen(words[1], "w"), "name,value,unit\ngelu,%d,us", factor() * scale()) < 0; })");
  declare(R"(enable_language(C)
add_library(factor SHARED factor.c)
target_compile_definitions(factor PRIVATE DATA="${CMAKE_SOURCE_DIR}")
add_executable(main main.c)
target_link_libraries(main factor $ENV{HERE}/system/libscale.so)
kernelgate_add_benchmark(user COMMAND main {out})
add_test(NAME own COMMAND ${CMAKE_COMMAND} -E cat ${CMAKE_SOURCE_DIR}/factor))",
          "");
  prepare("cc -shared -Wl,-soname,libscale.so -o ../system/libscale.so ../system/scale.c && commit");
  write("project/factor", "2");
  write("project/.env", "TOKEN=0123456789");
  ASSERT_THAT(pack("--base main -DAPI_TOKEN=0123456789"),
              AllOf(exits(0, "Nothing has run"), exits(0, "(partial)")));
  EXPECT_THAT(shell("gzip -dc pack | grep -a -c 0123456789$").output, "0\n");
  const std::string commit = run("git rev-parse HEAD").output;

  EXPECT_THAT(run_elsewhere("--json verdict.json"), AllOf(is_twice_as_slow(), exits(1, "(3 passed)")));
  EXPECT_THAT(parse_verdict(read("verdict.json"), "").commits, testing::ElementsAre(commit.substr(0, 40)));
}

TEST_F(Packs, TakeABuildThatALinkLeadsTo) {
  commit();
  prepare("mkdir ../cache; rm -rf build; ln -s $HERE/cache builds");
  ASSERT_THAT(pack("--base main --all --build builds/own"), exits(0));
  EXPECT_THAT(run_elsewhere(), exits(0, "PASS"));
}

TEST_F(Packs, ThatCannotRunHereSayWhy) {
  commit();
  ASSERT_THAT(pack(), exits(0));
  EXPECT_THAT(run_elsewhere(), exits(0, "1 unchanged"));
  const auto with_manifest = [&](const std::string& edit) {
    return shell("mkdir -p x && tar -xf pack -C x && sed -i '" + edit +
                 "' x/kernelgate-pack.json && tar -czf edited -C x . && kernelgate ci --from edited");
  };
  EXPECT_THAT(with_manifest(R"(s/"processor": "[^"]*"/"processor": "riscv64"/)"),
              exits(3, "architecture riscv64"));
  EXPECT_THAT(
      with_manifest(R"(s/"architectures": \[\]/"architectures": [["75", "86"]]/)"),
      exits(3, "built for the architecture sm_75 and sm_86, and this NVIDIA H100 80GB HBM3 is sm_90"));
  EXPECT_THAT(shell("head -c -5 pack >cut && kernelgate ci --from cut"), exits(2, "cut off"));
  EXPECT_THAT(shell("tar -czf other machine.json && kernelgate ci --from other"), exits(2, "it is no pack"));
}

TEST(PackFormat, TheFirstIsStillRead) {
  const Pack pack = parse_pack(read_file(data_path("formats/pack-1.json")), "");
  EXPECT_EQ(pack.builds.size(), 2U);
  EXPECT_THAT(pack.architectures, testing::ElementsAre(std::set<std::string>{"90a"}));
}

TEST(MachineCode, RunsOnLaterCardsOfItsMajorVersionOnly) {
  EXPECT_TRUE(runs_on("80", 86));
  EXPECT_TRUE(runs_on("90a", 90));
  EXPECT_FALSE(runs_on("86", 80));
  EXPECT_FALSE(runs_on("80", 90));
  EXPECT_FALSE(runs_on("100a", 103));
}

class Shards : public Checkout {};

TEST_F(Shards, AddUpToTheWholeRunAndNoneMayBeMissing) {
  declare("kernelgate_add_benchmark(other PROGRAM bench.sh)\nadd_test(NAME own COMMAND true)");
  commit();
  // The sixth has no test.
  prepare(
      "for k in 1 2 3 4 5 6; do kernelgate ci --base main --all --shard $k/6 --json ../verdicts/$k.json || "
      "exit; done");
  EXPECT_THAT(shell("kernelgate report verdicts --expect native"), exits(0, "PASS: 2 benchmarks (2 ok)"));
  EXPECT_THAT(shell("rm verdicts/6.json; kernelgate report verdicts --expect h100"), exits(3, "shard 6/6"));
  EXPECT_THAT(ci("--shard 3/2"), exits(2, "K from 1 to N"));
}

}  // namespace
