// The history and bisect, in a repository whose commits each have a time of their own.
#include "gate/commands/runner.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Past : public Project {
 protected:
  void SetUp() override { start(""); }
  void commit(const std::string& times, const std::string& title = "next") {
    write("project/times.json", fmt::format(R"({{"times": {{{}}}}})", times));
    ASSERT_THAT(in_project("git add -A && git commit -q --allow-empty -m " + title), exits(0));
  }
  // Leaves its verdict beside the project.
  void gate(const std::string& times, int number) {
    commit(times);
    ASSERT_THAT(
        in_project(fmt::format("cmake build && kernelgate run --build build --json ../{}.json", number)),
        exits(3));
  }
  [[nodiscard]] std::string state() const {
    return in_project("git status --porcelain; git for-each-ref; git ls-files -s").output;
  }
};

TEST_F(Past, KeepsEachRunOnceAndFindsAStepAcrossARename) {
  for (int i = 0; i < 4; ++i) gate(R"("old": [100])", i);
  ASSERT_THAT(in_project("kernelgate rename old '</script>'"), exits(0));
  for (int i = 4; i < 8; ++i) gate(R"("</script>": [104])", i);
  ASSERT_THAT(in_project("git clone -q --bare . ../origin.git && git remote add origin ../origin.git"),
              exits(0));
  EXPECT_THAT(in_project("ls ../[0-7].json | sort -r | xargs -n 1 -P 8 kernelgate history add --push origin"),
              exits(0));
  EXPECT_THAT(in_project("kernelgate history add ../3.json --push origin"), exits(0, "Added 0 runs"));
  EXPECT_EQ(in_project("git status --porcelain").output, "");

  const Exit report =
      in_project("git fetch -q && kernelgate history report --html ../h.html --json ../h.json");
  EXPECT_THAT(report, AllOf(exits(0, "</script> on h100 changed by +4.0%"),
                            exits(0, "1 change in 1 series, from 8 runs")));
  EXPECT_THAT(report, exits(0, in_project("printf %s \"--good $(git rev-parse --short=10 HEAD~4) --bad $(git "
                                          "rev-parse --short=10 HEAD~3)\"")
                                   .output));
  EXPECT_THAT(read("h.html"),
              AllOf(HasSubstr(R"("name":"\u003c/script>")"), Not(HasSubstr(R"("</script>)"))));
}

TEST_F(Past, NamesADamagedLineAndKeepsIt) {
  gate(R"("a": [100])", 0);
  gate(R"("a": [100])", 1);
  ASSERT_THAT(
      in_project(
          "kernelgate history add ../0.json && git worktree add -q ../h kernelgate-history && cd ../h && "
          "printf '{\"cut' >> $(git ls-files) && git commit -qam damage && git switch -q --detach"),
      exits(0));
  EXPECT_THAT(in_project("kernelgate history add ../1.json && kernelgate history report"),
              AllOf(exits(0, ".jsonl:2 was skipped"), exits(0, "from 2 runs")));
  EXPECT_THAT(in_project("git grep -c cut kernelgate-history"), exits(0));
}

TEST_F(Past, RefusesRunsOfNoOneCommitAndABranchOfCode) {
  gate(R"("a": [100])", 0);
  gate(R"("a": [100])", 1);
  EXPECT_THAT(in_project("kernelgate history add ../0.json ../1.json"), exits(2, "it names 2 commits"));
  EXPECT_THAT(in_project("kernelgate history add ../0.json --branch main"), exits(2, "holds other files"));
  EXPECT_THAT(in_project("echo >> times.json; ninja -C build; kernelgate run --build build --json v.json; "
                         "kernelgate history add v.json"),
              exits(2, "changes that are in no commit"));
  EXPECT_THAT(in_project("kernelgate history report"), exits(2, "there is no such branch"));
  EXPECT_THAT(in_project("kernelgate history report --branch main"), exits(2, "holds no history"));
  EXPECT_THAT(
      in_project(
          "sed s/a0a0/b0b0/ ../0.json > ../other.json; kernelgate history add ../0.json ../other.json"),
      exits(2, "several runs on h100"));
  EXPECT_THAT(in_project("kernelgate history add ../0.json && git worktree add -q ../h kernelgate-history && "
                         "kernelgate history add ../1.json"),
              exits(2, "is checked out"));
}

TEST_F(Past, FindsRenamesAndLinksFromAnywhereAndOrdersByAncestry) {
  for (int i = 0; i < 4; ++i) gate(R"("old": [100])", i);
  ASSERT_THAT(in_project("mkdir -p sub/kept && kernelgate rename old new --baselines sub/kept"), exits(0));
  for (int i = 4; i < 8; ++i) gate(R"("new": [104])", i);
  ASSERT_THAT(in_project("GIT_COMMITTER_DATE=2001-01-01T00:00:00 git commit -q --allow-empty -m skewed && "
                         "kernelgate run --build build --json ../8.json; ls ../[0-8].json | xargs -n 1 "
                         "kernelgate history add"),
              exits(0));
  for (const auto& [origin, url] :
       {std::pair{"ssh://git@forge.invalid:22/o/r.git", "https://forge.invalid/o/r/commit/"},
        {"https://u:secret@forge.invalid:8443/o/r", "https://forge.invalid:8443/o/r/commit/"}}) {
    EXPECT_THAT(in_project(fmt::format(
                    "git config remote.origin.url {} && kernelgate history report --json ../h.json", origin)),
                exits(0, "1 change in 1 series"));
    EXPECT_THAT(read("h.json"), HasSubstr(url));
  }
  EXPECT_LT(read("h.json").find(R"("committed":1)"), read("h.json").find(R"("committed":9)"));
}

TEST_F(Past, BisectFollowsMainFromAMergedBranchAndTheVeryBenchmark) {
  commit(R"("k<T*>": [100], "k<T**>": [100], "sum": [90])");
  ASSERT_THAT(in_project("git switch -qc side && git commit -q --allow-empty -m side && git switch -q main"),
              exits(0));
  commit(R"("k<T*>": [105], "k<T**>": [100], "sum": [90])", "culprit");
  commit(R"("k<T*>": [105], "k<T**>": [150], "sum": [90])");
  ASSERT_THAT(in_project("git merge -q --no-edit side"), exits(0));
  commit(R"("sum": [90])");
  EXPECT_THAT(
      in_project(
          "cmake build && kernelgate bisect --build build --good side --bad HEAD~ --filter 'kernels: k<T*>'"),
      exits(0, "(culprit), with +5.0% beside its parent"));
}

TEST_F(Past, BisectStepsRoundABrokenCommitAndResumes) {
  for (int i = 0; i < 8; ++i) {
    describe(i == 4 ? "message(FATAL_ERROR broken)" : "");
    commit(fmt::format(R"("gemm": [{}], "sum": [90])", i < 6 ? 200 : 206), "number" + std::to_string(i));
  }
  const std::string before = state();
  const std::string bisect = "kernelgate bisect --build build --good HEAD~7 --bad HEAD --filter '*'";
  ASSERT_THAT(in_project("cmake build"), exits(0));
  EXPECT_THAT(in_project("(" + bisect +
                         " 2> ../log & until grep -q 'pair 2' ../log; do sleep 0.01; done; kill -9 $!)"),
              exits(0));
  const Exit exit = in_project(bisect);
  EXPECT_THAT(exit, AllOf(exits(0, "going on from"), exits(0, "(number6), with +3.0% beside its parent"),
                          exits(0, "Stepped round")));
  EXPECT_THAT(exit.output,
              Not(HasSubstr("of 7 (" + in_project("printf %s $(git rev-parse --short=10 HEAD)").output +
                            "), pair 1:")));
  EXPECT_EQ(state(), before);
  EXPECT_THAT(in_project("kernelgate bisect --build build --good HEAD~7 --bad HEAD --filter sum"),
              exits(3, "no slowdown"));
  EXPECT_THAT(in_project("kernelgate bisect --build build --good HEAD --bad HEAD~7 --filter sum"),
              exits(2, "must be an ancestor"));
}

TEST_F(Past, AddsNothingBesideAVerdictThatCannotBeRead) {
  gate(R"("a": [100])", 0);
  EXPECT_THAT(in_project("mkdir ../all && cp ../0.json ../all && head -c 200 ../0.json > ../all/cut.json && "
                         "kernelgate history add ../all"),
              exits(2, "cut.json"));
  EXPECT_THAT(in_project("kernelgate history add ../0.json ../gone.json"), exits(2, "gone.json"));
  EXPECT_THAT(in_project("kernelgate history report"), exits(2, "there is no such branch"));
}

TEST_F(Past, BisectLooksPastACommitThatWasReverted) {
  commit(R"("gemm": [200])");
  commit(R"("gemm": [210])", "reverted");
  commit(R"("gemm": [210])");
  commit(R"("gemm": [200])");
  commit(R"("gemm": [210])", "culprit");
  EXPECT_THAT(
      in_project("cmake build && kernelgate bisect --build build --good HEAD~4 --bad HEAD --filter gemm"),
      exits(0, "(culprit), with +5.0% beside its parent"));
}

}  // namespace
