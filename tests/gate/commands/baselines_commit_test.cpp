// When a run without a base pairs with the baseline's commit. decide_test.cpp has all the outcomes.
#include "gate/commands/checkout.hpp"

namespace {

using namespace support;

class BaselinesCommit : public Checkout {
 protected:
  BaselinesCommit() {
    write("project/baselines/policy.json", R"({"benchmarks": [{"match": "gelu", "gate": "ratio"}]})");
    set_time("$((100 * ${HOST:-1}))");
    prepare("commit && cmake -B build -GNinja && kernelgate update --build build --yes && commit");
  }
};

TEST_F(BaselinesCommit, TellsSlowerCodeFromASlowerHost) {
  EXPECT_THAT(run("HOST=2 kernelgate run --build build"), exits(0, "paired with the baseline's commit"));
  set_time("200");
  EXPECT_THAT(run("kernelgate run --build build"), is_twice_as_slow());

  EXPECT_THAT(run("kernelgate update --build build --yes"), exits(1, "needs a reason"));
  prepare("kernelgate update --build build --yes --reason known");
  EXPECT_THAT(run("kernelgate run --build build --nightly"), exits(3, "is in no commit of this clone"));
  EXPECT_THAT(run("commit && kernelgate run --build build --nightly"), exits(0));
}

TEST_F(BaselinesCommit, IsNeitherALaterEditOfTheFileNorAShallowClonesFirst) {
  set_time("110");
  prepare("kernelgate update --build build --yes && commit");
  set_time("220");
  prepare("echo >> baselines/h100/user.json && commit");
  EXPECT_THAT(run("kernelgate run --build build"), is_twice_as_slow());
  EXPECT_THAT(run("git clone -q --depth 1 file://$PWD ../shallow && cd ../shallow && kernelgate ci"),
              exits(3, "is in no commit of this clone"));
}

TEST_F(BaselinesCommit, CannotClearADoublingIfItIsOnlyAGuess) {
  set_time("200");
  prepare(R"(sed -i -E 's/"commit": "[0-9a-f]+"/"commit": "0123abcd"/' baselines/h100/user.json && commit)");
  EXPECT_THAT(run("kernelgate run --build build"), exits(3, "the one in its place may be as much slower"));
}

TEST_F(Project, EachBenchmarkKeepsItsCommitThroughAnUpdateOfOthers) {
  write("project/baselines/policy.json", R"({"benchmarks": [{"match": "*", "gate": "ratio"}]})");
  start("");
  const std::string update = " && cmake build && kernelgate update --build build --yes";
  ASSERT_THAT(in_project("true" + update +
                         " && git add -A && git commit -qm baseline && sed -i 's/200/400/; s/90/180/' "
                         "times.json && git commit -qam slower" +
                         update + " --filter sum --reason known"),
              exits(0));
  EXPECT_THAT(in_project("kernelgate run --build build --nightly"),
              AllOf(exits(1, "(1 slower, 1 ok)"), exits(1, "400.0 µs  +100.0%")));
}

TEST_F(BaselinesCommit, JudgesEveryHostBoundTimeAtNight) {
  set_time("110");
  EXPECT_THAT(ci("--build build --nightly"), exits(1, "because this is the nightly tier"));
  EXPECT_THAT(ci("--build build"), exits(0, "1 reported"));
  EXPECT_THAT(run("ctest --test-dir build"), exits(8, "because this is the nightly tier"));
  EXPECT_THAT(run("ctest --test-dir build -LE nightly"), exits(0, "1 reported"));
}

TEST_F(BaselinesCommit, GivesNoPassBesideAnotherUserOfTheCard) {
  set_machine(h100_with(R"(, "processes": 1, "utilization": 80)"));
  EXPECT_THAT(run("kernelgate run --build build --nightly"),
              exits(3, "No pair can pass while 1 other process"));
}

}  // namespace
