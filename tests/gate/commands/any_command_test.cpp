// Commands that write a result file by themselves, with or without CMake.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class TwoCommands : public CommandTest {
 protected:
  TwoCommands() { write("time", "printf 'name,value,unit\\ngelu,%s,us\\n' \"$1\" >\"$2\"\n"); }
  [[nodiscard]] Exit pair(const std::string& base, const std::string& changed,
                          const std::string& more = "") const {
    return shell("kernelgate paired --base-command '" + base + "' --command '" + changed + "' " + more);
  }
};

TEST_F(TwoCommands, AreComparedWithNoBuildAndNoRepository) {
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 100 {out}"), exits(0, "(1 ok)"));
  EXPECT_THAT(pair("sh time 100 {out}", "T=102; sh time $T {out}"), exits(0));
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 102 {out}", "--tolerance 1%"), exits(1, "+2.0%"));
  write("policy.json", R"({"format": 1, "paired_tolerance": "1%"})");
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 102 {out}", "--policy policy.json"), exits(1, "+2.0%"));
}

TEST_F(TwoCommands, SayWhySeveralSlowerRowsGetNoCause) {
  write("two", R"(printf 'name,value,unit\na,%s,us\nb,%s,us\n' $1 $1 >$2)");
  EXPECT_THAT(shell("kernelgate paired --base-command 'sh two 100 {out}' --command 'sh two 200 {out}'"),
              exits(1, "cannot tell its slower benchmarks apart"));
}

TEST_F(TwoCommands, AreNeverGreenWithoutAComparison) {
  EXPECT_THAT(pair("false {out}", "sh time 100 {out}"), exits(3, "exited with code 1"));
  EXPECT_THAT(pair("sh time 100 {out}", "true {out}"), exits(1, "measured nothing"));
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 100 {out} && sed -i s/us$/x/ {out}"),
              exits(1, R"("x" is unknown)"));
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 100 {out} && sed -i s/gelu/relu/ {out}"),
              exits(1, "missing"));
  EXPECT_THAT(pair("sh time 100 {out}", "sh time 100"), exits(2, "only one of the two commands has {out}"));
  EXPECT_THAT(shell("kernelgate paired --base-command true"), exits(2, "needs --command"));
}

class AnotherBuildTool : public Checkout {};

TEST_F(AnotherBuildTool, BuildsEachSideFromItsOwnSources) {
  write("project/.gitignore", "build*/\nout/\n");
  write("project/time.txt", "100");
  // Like a tool that trusts its own records, it does not look at the files' times.
  write("project/make.sh", R"sh(mkdir -p out
[ "$(cat out/from)" = "$PWD $(cat time.txt)" ] || printf 'name,value,unit\ngelu,%s,us\n' "$(cat time.txt)" >out/result
echo "$PWD $(cat time.txt)" >out/from)sh");
  declare("", "COMMAND cp out/result {out} BUILD sh make.sh");
  commit();
  write("project/time.txt", "200");
  EXPECT_THAT(ci(), is_twice_as_slow());
  write("project/make.sh", "echo no rule; exit 4");
  EXPECT_THAT(ci(), AllOf(exits(1, "does not build"), exits(1, "no rule")));
}

TEST_F(AnotherBuildTool, TrustsNoObjectThatWasCompiledWithOtherFlags) {
  write("project/.gitignore", "build*/\n.out/\n");
  write("project/bench.c", R"(#include <stdio.h>
int main(int count, char** words) { return fprintf(fopen(words[1], "w"), "name,value,unit\ngelu,%d,us", COST) < 0; })");
  // As a Makefile's rule would.
  write(
      "project/make.sh",
      "mkdir -p .out; [ .out/bench -nt bench.c ] || { echo compiles; cc -DCOST=100 -o .out/bench bench.c; }");
  declare("", "COMMAND .out/bench {out} BUILD sh make.sh");
  prepare("sh make.sh && commit && sed -i s/100/200/ make.sh");
  EXPECT_THAT(ci(), is_twice_as_slow());
  EXPECT_THAT(ci("--base main --pack ../pack"), AllOf(exits(0), Not(exits(0, "compiles"))));
  EXPECT_THAT(shell("rm -rf project cache && kernelgate ci --from pack"), is_twice_as_slow());
}

}  // namespace
