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

  // The file's last commit is not that of times which were recorded since.
  prepare("kernelgate update --build build --yes");
  EXPECT_THAT(run("kernelgate run --build build --nightly"),
              exits(3, "recorded from changes that are in no commit"));
  EXPECT_THAT(run("commit && kernelgate run --build build --nightly"), exits(0));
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
