// The base gets its own files from any kind of checkout, and the user's repository stays as it is.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

using BaseFiles = Checkout;

TEST_F(BaseFiles, LeaveTheRepositoryAloneInAHook) {
  prepare("commit && git switch -qc work && echo notes >notes.md && commit");
  set_time("200");
  const std::string state = "find .git -type f -exec cksum {} + | sort; git status --short";
  prepare("git status; touch -d yesterday notes.md; export GIT_OPTIONAL_LOCKS=0; (" + state + ") >../before");
  EXPECT_THAT(
      run("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index GIT_WORK_TREE=$PWD kernelgate ci --base main"),
      is_twice_as_slow());
  EXPECT_THAT(run("kernelgate review --against main "), exits(2, "no baselines"));
  EXPECT_THAT(run("export GIT_OPTIONAL_LOCKS=0; (" + state + ") | diff ../before -"), exits(0));
}

TEST_F(BaseFiles, ComeFromAPartialAShallowOrALinkedCheckout) {
  prepare("commit && commit && git switch -qc work && git config uploadpack.allowFilter true");
  set_time("200");
  commit();
  for (const std::string way : {"git clone -q --filter=blob:none file://$PWD ../copy && cd ../copy",
                                "git clone -q --depth 1 file://$PWD ../copy && cd ../copy && git fetch -q "
                                "--depth 1 origin main:refs/remotes/origin/main",
                                "git update-ref refs/remotes/origin/main main && git worktree add -q "
                                "--detach ../copy && cd ../copy"}) {
    EXPECT_THAT(run("rm -rf ../copy ../cache; " + way + " && kernelgate ci --base origin/main"),
                is_twice_as_slow())
        << way;
  }
}

TEST_F(BaseFiles, ThatCannotBeHadGiveGitsOwnError) {
  prepare("commit && git switch -qc work && git config uploadpack.allowFilter true");
  set_time("200");
  prepare("commit && git clone -q --filter=blob:none file://$PWD ../copy");
  EXPECT_THAT(run("cd ../copy && git remote set-url origin /gone && kernelgate ci --base origin/main"),
              exits(3, "does not appear to be a git repository"));
  EXPECT_THAT(run("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 kernelgate ci --base main"),
              exits(2, "dubious ownership"));
}

TEST_F(BaseFiles, IncludeSubmodulesThatAreRelativeQuietMovedOrForeign) {
  set_time("$(cat $top/*/gelu.cl)");
  prepare(
      "git init -q ../kernels && (cd ../kernels && echo 100 >gelu.cl && commit) && git submodule -q add "
      "../kernels kernels && "
      "git config -f .gitmodules submodule.kernels.ignore all && commit && "
      "(cd ../kernels && echo 200 >gelu.cl && commit) && git -C kernels pull -q");
  // As in a container, where only the top of the checkout is trusted.
  EXPECT_THAT(run("git config --global safe.directory $PWD && GIT_TEST_ASSUME_DIFFERENT_OWNER=1 kernelgate "
                  "ci --base main"),
              is_twice_as_slow());
  EXPECT_THAT(run("rm -r ../cache && git mv kernels moved && kernelgate ci --base main"), is_twice_as_slow());
  EXPECT_THAT(run("rm -rf ../cache .git/modules moved/.git && git rm -qf --cached moved && kernelgate ci "
                  "--base main"),
              is_twice_as_slow());
}

TEST_F(BaseFiles, PassThroughTheCheckoutsOwnFilters) {
  set_time("$(cat $top/a.bin)");
  write("project/tools/unpack", "base64 -d\n");
  prepare(
      "git config filter.pack.clean base64 && git config filter.pack.smudge 'sh tools/unpack' && "
      "echo '*.bin filter=pack' >.gitattributes && echo 100 >a.bin && commit && echo 200 >a.bin");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(BaseFiles, AreKnownToGitWithTheirTags) {
  declare(
      "execute_process(COMMAND git describe --tags WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} "
      "COMMAND_ERROR_IS_FATAL ANY)");
  prepare("commit && git tag v1");
  set_time("200");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(BaseFiles, AreTheMergeBasesForABranchThatIsBehind) {
  prepare("commit && git branch work");
  set_time("50");
  prepare("commit && git switch -q work");
  EXPECT_THAT(ci("--base main --all"), exits(0, "the merge base of HEAD and main"));
  EXPECT_THAT(run("kernelgate paired --build build --commit main"), is_twice_as_slow());
}

TEST_F(BaseFiles, IncludeCopiesOfIgnoredInputs) {
  const std::string inputs =
      "$(cat $top/data/n) * $(cat $top/outside/n) * $(cat $UNPACKED/n) * $(wc -c <$top/data/large) / "
      "70000000";
  declare("file(APPEND ${CMAKE_SOURCE_DIR}/data/log ${CMAKE_BINARY_DIR})");
  set_time("$((100 * " + inputs + "))");
  prepare(
      "echo data/ >>.gitignore && commit && mkdir data unpacked ../elsewhere && ln -s ../elsewhere outside "
      "&& "
      "echo 1 | tee data/n unpacked/n outside/n && truncate -s 70000000 data/large");
  set_time("$((200 * " + inputs + "))");
  EXPECT_THAT(run("UNPACKED=$PWD/unpacked kernelgate ci --base main"), is_twice_as_slow());
  EXPECT_THAT(read("project/data/log"), Not(HasSubstr("bases")));
  EXPECT_THAT(run("test -L ../cache/bases/*/tree/${HERE##*/}/project/data/large"), exits(0));
}

TEST_F(BaseFiles, IncludeAToolchainAndPresetsInTheBuildFolder) {
  declare("include(${CMAKE_BINARY_DIR}/generators/package.cmake)");
  write("project/build/generators/package.cmake", "");
  write("project/build/generators/toolchain.cmake", "");
  write(
      "project/build/generators/CMakePresets.json",
      fmt::format(
          R"({{"version": 3, "configurePresets": [{{"name": "conan", "generator": "Ninja", "binaryDir": "{}", "toolchainFile": "generators/toolchain.cmake"}}]}})",
          path("project/build")));
  commit();
  write("project/CMakeUserPresets.json",
        R"({"version": 4, "include": ["build/generators/CMakePresets.json"]})");
  set_time("200");
  EXPECT_THAT(ci("--base main --preset conan"), is_twice_as_slow());
}

TEST_F(BaseFiles, AreCachedUntilWhatShapedTheirBuildChanges) {
  declare(
      "file(STRINGS size size)\nconfigure_file(bench.in bench @ONLY)\nset(factor "
      "$ENV{FACTOR})\nconfigure_file(factor.in factor)",
      "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  set_time("$((100 * @size@ * $(cat $top/factor)))", "project/bench.in");
  prepare("echo @factor@ >factor.in && printf 'size\\nlog\\n' >>.gitignore && echo 3 >size && commit");
  const auto gate = [&](const std::string& settings) {
    return run("export " + settings + "; cmake -B build -G Ninja && kernelgate ci --base main --all");
  };
  EXPECT_THAT(gate("FACTOR=3"), exits(0, "because the cache has no build of it"));
  prepare("echo noise >log && touch size");
  EXPECT_THAT(gate("FACTOR=1"), AllOf(exits(0, "1 ok"), Not(exits(0, "because"))));
  prepare("echo 1 >size");
  EXPECT_THAT(gate("FACTOR=1"),
              AllOf(exits(0, "1 ok"), exits(0, "because its cached build had another size")));
  EXPECT_THAT(gate("FACTOR=1 NVCC_APPEND_FLAGS=-G"), exits(0, "differs in the compilers' variables"));
  EXPECT_THAT(run("for f in "
                  "../cache/bases/*/tree/${HERE##*/}/project/build/build.ninja; do echo damage >>$f; done; "
                  "FACTOR=1 kernelgate "
                  "ci --base main --all --verbose"),
              exits(0, "has failed, so it is built again"));
}

TEST_F(BaseFiles, MayBeCachedInsideTheCheckout) {
  commit();
  set_time("200");
  for (int job = 0; job < 2; ++job)
    EXPECT_THAT(run("KERNELGATE_CACHE=$PWD/.cache kernelgate ci --base main"), is_twice_as_slow());
  EXPECT_THAT(run("find .cache -name bases | wc -l"), exits(0, "1\n"));
}

TEST_F(BaseFiles, IncludeWhatLiesBesideTheCheckoutOrMovedIntoASparseOne) {
  set_time("$(($(cat $top/../tuned || echo 3) * $(cat $top/*/time)))");
  prepare(
      "echo 1 >../tuned && mkdir old && echo 100 >old/time && commit && git switch -qc work && git mv old "
      "new && echo 200 >new/time && commit && git sparse-checkout set new");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(BaseFiles, FollowEveryChangeBesideTheCheckout) {
  set_time("$(($(cat $top/../sdk/* $top/../data/* $top/../current/* | paste -s -d +)))");
  prepare(
      "mkdir ../sdk ../v1 ../v2 && echo 100 | tee ../sdk/a ../v1/a && echo 900 >../v2/a && ln -s v1 "
      "../current && commit");
  ASSERT_THAT(ci("--base main --all"), exits(0));
  for (const char* change : {"echo 500 >../sdk/a", "echo 700 >../sdk/b", "rm ../sdk/a",
                             "ln -sfn v2 ../current", "mkdir ../data && echo 800 >../data/a"}) {
    prepare(change);
    EXPECT_THAT(ci("--base main --all --verbose"),
                AllOf(exits(0, "+0.0%"), exits(0, "its cached build had another")))
        << change;
  }
}

TEST_F(BaseFiles, StayCachedIfOnlyOutputsAndStrangersChangeBesideTheCheckout) {
  set_time(
      "$(mkdir -p $top/../results; date +%N >$top/../results/last; cat $HERE/name | xargs -I{} cat $top/..{} "
      "|| echo 100)");
  prepare("echo /late >$HERE/name && commit && kernelgate ci --base main --all && echo 300 >../late");
  const Exit exit = ci("--base main --all --verbose");
  EXPECT_THAT(exit, exits(0, "+0.0%"));
  EXPECT_THAT(exit.output, Not(HasSubstr("building commit")));
}

TEST_F(BaseFiles, KeepNothingThatARunHasMadeFromAnOldInput) {
  set_time("$([ $top/build/kept -nt $top/input ] || cp $top/input $top/build/kept; cat $top/build/kept)");
  prepare(
      "echo input >>.gitignore && echo 100 >input && commit && kernelgate ci --base main --all && echo 900 "
      ">input");
  EXPECT_THAT(ci("--base main --all --verbose"), exits(0, "+0.0%"));
}

// As in a project that builds KernelGate itself, whose early tests load the tracer.
TEST_F(BaseFiles, AreNotConfusedWithTheHelpersOfTheRunningGate) {
  declare(
      "add_custom_command(OUTPUT lib/kernelgate/helper COMMAND touch lib/kernelgate/helper)\n"
      "add_custom_target(helpers ALL DEPENDS lib/kernelgate/helper)\n"
      "execute_process(COMMAND sh -c [[cat $HERE/project/build/lib/kernelgate/helper]])");
  prepare(
      "commit && cmake -B build -G Ninja && ninja -C build && mkdir build/bin && cp $BUILD/bin/kernelgate "
      "build/bin");
  EXPECT_THAT(run("build/bin/kernelgate ci --build build --base main --all"), exits(0, "1 ok"));
}

// The build takes the time from a file outside the checkout.
class BaseFilesFromAnSdk : public BaseFiles {
 protected:
  BaseFilesFromAnSdk() {
    declare("add_custom_command(OUTPUT time COMMAND cp " + path("sdk") + " time DEPENDS " + path("sdk") +
            ")\nadd_custom_target(stage ALL DEPENDS time)");
    set_time("$(cat time)");
  }
};

TEST_F(BaseFilesFromAnSdk, AreBuiltAgainIfALinkLeadsToAnotherSdk) {
  prepare(
      "echo 100 >../v1 && echo 200 >../v2 && ln -s v1 ../sdk && commit && kernelgate ci --base main && "
      "ln -sfn v2 ../sdk && rm -r build");
  EXPECT_THAT(ci("--base main --all"), exits(0, "because its cached build had another " + path("sdk")));
}

TEST_F(BaseFilesFromAnSdk, AreBuiltAgainAfterAnUpgradeThatKeepsOldDates) {
  prepare(
      "echo 100 >../sdk && commit && kernelgate ci --base main && echo 2000 >../sdk && touch -d 2001-01-01 "
      "../sdk && rm -r build");
  EXPECT_THAT(ci("--base main --all"), exits(0, "because its cached build had another " + path("sdk")));
}

}  // namespace
