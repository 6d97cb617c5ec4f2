// Each side of a comparison is itself, or there is no verdict.
#include "gate/commands/checkout.hpp"

namespace {

using namespace kg::gate;
using namespace support;

using EachSide = Checkout;

TEST_F(EachSide, GetsEveryVariableThatLeadsIntoTheCheckout) {
  declare("set_tests_properties(perf.user PROPERTIES ENVIRONMENT OWN=${CMAKE_SOURCE_DIR}/a)");
  set_time("$(($(cat $OWN) + $(cat ${LINKED#-I}) + $(cat ${LISTED#*:})))");
  prepare("ln -s project ../link && echo 10 | tee a b c && commit && echo 20 | tee a b c");
  EXPECT_THAT(run("LINKED=-I$HERE/link/b LISTED=/usr:$PWD/c kernelgate ci --base main"), is_twice_as_slow());
}

TEST_F(EachSide, ThatOpensTheOthersFileGetsNoVerdict) {
  set_time("$(cat " + path("project/kernels/gelu.cl") + ")");
  prepare(
      "mkdir kernels && echo 100 >kernels/gelu.cl && commit && cmake -B build -G Ninja && kernelgate update "
      "--build build --yes && "
      "commit && echo 101 >kernels/gelu.cl");
  const auto names_it = exits(3, "The base's user opened " + path("project/kernels/gelu.cl"));
  EXPECT_THAT(ci("--base main"), names_it);
  EXPECT_THAT(run("kernelgate paired --build build --commit main"), names_it);
}

TEST_F(EachSide, ThatLooksForItsOwnFileInTheOtherCheckoutGetsNoVerdict) {
  set_time("$(cd " + path("project/kernels") + "; cat tuned.cl 2>/dev/null || cat plain.cl)");
  prepare(
      "mkdir kernels && echo 100 >kernels/tuned.cl && echo 200 >kernels/plain.cl && commit && git rm -q "
      "kernels/tuned.cl");
  EXPECT_THAT(ci(), exits(3, "kernels/plain.cl, which is the change's"));
}

TEST_F(EachSide, ThatIsBuiltFromTheOthersFileGetsNoVerdict) {
  declare("configure_file(" + path("project/bench.sh") + " bench COPYONLY)",
          "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  commit();
  set_time("200");
  EXPECT_THAT(ci(), exits(3, "opened " + path("project/bench.sh")));
  EXPECT_TRUE(fs::is_empty(path("cache/bases")));
}

TEST_F(EachSide, ThatTheBaseHasRedirectedGetsNoVerdict) {
  declare("file(WRITE " + path("installed") + " ${CMAKE_SOURCE_DIR})");
  set_time("$(cat $(cat " + path("installed") + ")/time)");
  prepare("echo 100 >time && commit && echo 200 >time");
  EXPECT_THAT(ci(), exits(3, "/project/time, which is the base's"));
}

TEST_F(EachSide, HasItsOwnFoldersForOutputsAndDependencies) {
  declare(
      "include(FetchContent)\nFetchContent_Declare(tiles URL "
      "${CMAKE_SOURCE_DIR}/tiles)\nFetchContent_MakeAvailable(tiles)\n"
      "add_custom_target(stage ALL cp ${tiles_SOURCE_DIR}/bench ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench)",
      "PROGRAM ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench");
  set_time("100", "project/tiles/bench");
  prepare("echo bin/ >>.gitignore && commit && mkdir bin");
  set_time("200", "project/tiles/bench");
  prepare(
      "cmake -B build -G Ninja -DFETCHCONTENT_BASE_DIR=$HERE/deps -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$PWD/bin");
  EXPECT_THAT(ci(), is_twice_as_slow());
  for (const char* file : {"deps/tiles-src/bench", "project/bin/bench"})
    EXPECT_THAT(read(file), HasSubstr("200")) << file;
}

TEST_F(EachSide, ThatWouldWriteTheOthersFilesIsNotBuilt) {
  declare("add_custom_command(OUTPUT " + path("bench") + " COMMAND cp ${CMAKE_SOURCE_DIR}/bench.sh " +
              path("bench") +
              ")\n"
              "add_custom_target(stage ALL DEPENDS " +
              path("bench") + ")",
          "PROGRAM " + path("bench"));
  commit();
  set_time("200");
  EXPECT_THAT(ci(), exits(3, "would write " + path("bench")));
  EXPECT_THAT(read("bench"), HasSubstr("200"));
}

TEST_F(EachSide, RemakesWhatTheChangesBuildLeftInTheWorkTree) {
  declare(
      "add_custom_target(stage ALL sh -c \"test made -nt time || cp time made\" WORKING_DIRECTORY "
      "${CMAKE_SOURCE_DIR} VERBATIM)");
  set_time("$(cat $top/made)");
  prepare("echo made >>.gitignore && echo 100 >time && commit && echo 200 >time");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(EachSide, ThatUsesWhatAnEarlierStepMadeOfTheChangeGetsNoVerdict) {
  set_time("$($top/kernel)");
  const auto source = [&](int time) {
    write("project/kernel.c",
          fmt::format("#include <stdio.h>\nint main(void) {{ return puts(\"{}\") < 0; }}\n", time));
  };
  source(100);
  prepare("echo kernel >>.gitignore && commit");
  source(200);
  prepare("cc kernel.c -o kernel");
  EXPECT_THAT(ci(), exits(3, "seems to be made from the change's kernel.c"));
}

TEST_F(EachSide, HasItsOwnDefaultsEvenInAKeptBuildFolder) {
  const auto with_default = [&](const std::string& time) {
    declare("set(TIME " + time + " CACHE STRING \"\")\nconfigure_file(bench.sh bench @ONLY)",
            "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  };
  set_time("@TIME@");
  with_default("100");
  prepare("commit && cmake -B build -G Ninja");
  with_default("200");
  EXPECT_THAT(ci(), exits(3, "cmake -U TIME"));
  EXPECT_THAT(run("cmake -DTIME=200 build && cmake -U TIME build && kernelgate ci --base main"),
              is_twice_as_slow());
  with_default("300");
  EXPECT_THAT(ci(), exits(3, "cmake -U TIME"));
}

TEST_F(EachSide, LosesOnlyTheBenchmarkThatTheBaseCannotTime) {
  const auto two = [&](const std::string& time, const std::string& more) {
    set_time(time + R"(}, {\"name\": \"relu\", \"time_unit\": \"us\", \"real_time\": 50)" + more);
    prepare(R"(sed -i 's/echo gelu/printf "gelu\\nrelu\\n"/' bench.sh)");
  };
  write("project/baselines/policy.json", R"({"tolerance": "10%", "paired_tolerance": "1%"})");
  two("100", "");
  prepare("commit && cmake -B build -G Ninja && kernelgate update --build build --yes");
  two("100", R"(, \"error_occurred\": true, \"error_message\": \"wrong\")");
  commit();
  two("100", "");
  EXPECT_THAT(ci("--base main"), exits(0, "2 ok"));
  two("105", "");
  EXPECT_THAT(ci("--base main"), exits(1, "+5.0%"));
}

TEST_F(EachSide, MakesWhatCMakeMakesOnlyIfItIsAbsent) {
  const auto with = [&](const std::string& time) {
    declare(
        "foreach(file fetched/time local)\nif(NOT EXISTS ${CMAKE_SOURCE_DIR}/${file})\nfile(WRITE "
        "${CMAKE_SOURCE_DIR}/${file} ${text})\nendif()\nendforeach()");
    prepare("sed -i 's|^if(NOT EXISTS|set(text " + time +
            R"x()\nif(file STREQUAL local)\nset(text 7)\nendif()\n&|' CMakeLists.txt)x");
  };
  set_time("$(($(cat $top/fetched/time) * $(cat $top/local)))");
  with("100");
  prepare("printf 'fetched\\nlocal\\n' >>.gitignore && commit && echo 1 >local");
  with("200");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(EachSide, InstallsIntoItsOwnPrefixScratchDiskAndEnvironment) {
  declare(
      "include(ExternalProject)\nExternalProject_Add(stage SOURCE_DIR ${CMAKE_SOURCE_DIR} BUILD_IN_SOURCE ON "
      "CONFIGURE_COMMAND mkdir -p ${CMAKE_INSTALL_PREFIX} "
      "BUILD_COMMAND cp time venv COMMAND cp time out INSTALL_COMMAND cp time ${CMAKE_INSTALL_PREFIX})",
      "PROGRAM bench.sh ARGS ${CMAKE_INSTALL_PREFIX}");
  set_time("$(($(cat $1/time) + $(cat $top/out/time) + $(cat $top/venv/time)))");
  prepare(
      "printf 'out\\nvenv\\n' >>.gitignore && mkdir ../scratch venv && touch venv/pyvenv.cfg && ln -s "
      "../scratch out && echo 100 >time && commit && "
      "echo 200 >time && cmake -B build -G Ninja -DCMAKE_INSTALL_PREFIX=$HERE/stage");
  EXPECT_THAT(ci(), is_twice_as_slow());
  EXPECT_EQ(read("stage/time") + read("scratch/time") + read("project/venv/time"), "200\n200\n200\n");
}

TEST_F(EachSide, ThatWritesOverASharedFileGetsNoVerdict) {
  declare("add_custom_target(stage ALL cp ${CMAKE_SOURCE_DIR}/time " + path("common") + ")");
  set_time("$(cat " + path("common/time") + ")");
  prepare("mkdir ../common && echo 100 >time && commit && echo 200 >time");
  EXPECT_THAT(ci(), exits(3, "common/time, which the change's build uses, was written"));
  EXPECT_THAT(run("KERNELGATE_BASE=main kernelgate run --build build"),
              exits(3, "is still as a base's build has written it"));
}

TEST_F(EachSide, HasItsOwnDefaultForAToolchainOrFromAnyFile) {
  declare(
      "file(STRINGS default time)\nset(FETCHCONTENT_SOURCE_DIR_TILES ${time} CACHE STRING "
      "\"\")\nconfigure_file(bench.sh bench @ONLY)",
      "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  set_time("@FETCHCONTENT_SOURCE_DIR_TILES@");
  prepare("echo 100 >default && commit && cmake -B build -G Ninja && echo 200 >default");
  EXPECT_THAT(ci(), exits(3, "a new default"));
  EXPECT_THAT(run("rm -r build && kernelgate ci --base main"), is_twice_as_slow());
}

TEST_F(EachSide, HasItsOwnCopyOfANeighbourThatItWrites) {
  declare("configure_file(time ${CMAKE_SOURCE_DIR}/../made/time COPYONLY)");
  set_time("$(cat $top/../made/time)");
  prepare("echo 100 >time && commit && echo 200 >time");
  EXPECT_THAT(ci(), is_twice_as_slow());
  EXPECT_EQ(read("made/time"), "200\n");
}

TEST_F(EachSide, FindsTheDriverOpenAndLeavesNothingBehind) {
  // Counts the processes of this test that stay for the driver.
  write("holders",
        R"(grep -alP 'probe\x00--stay' /proc/[0-9]*/cmdline 2>/dev/null | sed 's/cmdline/environ/' |
    xargs grep -alF "$HERE" /dev/null 2>/dev/null | wc -l)");
  set_time("$(sh $HERE/holders >$HERE/seen; echo 100)");
  prepare("commit && cmake -B build -G Ninja && kernelgate paired --build build --commit main");
  EXPECT_EQ(read("seen"), "1\n");
  EXPECT_THAT(run("sh $HERE/holders"), exits(0, "0\n"));
}

TEST_F(EachSide, GetsAnOptionAsItWasTyped) {
  const std::string use = "configure_file(bench.sh bench @ONLY)";
  set_time("$((@TIME@))");
  declare(use, "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  prepare("commit && cmake -B build -G Ninja -DTIME=100");
  declare("set(TIME \"${TIME} * 2\" CACHE STRING \"\" FORCE)\n" + use, "PROGRAM ${CMAKE_BINARY_DIR}/bench");
  EXPECT_THAT(ci(), is_twice_as_slow());
}

TEST_F(EachSide, IsNotGivenWhatTheChangeCachedInAnEarlierRun) {
  set_time("$(test -e $top/cached || cp $top/time $top/cached; cat $top/cached)");
  prepare("echo cached >>.gitignore && echo 100 >time && commit && echo 200 >time");
  EXPECT_THAT(ci(), is_twice_as_slow());
  EXPECT_THAT(run("git commit -qm later --allow-empty && kernelgate ci --base main"), is_twice_as_slow());
}

}  // namespace
