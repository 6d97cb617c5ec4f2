// Gates planted_slow_perf against planted_fast_perf, and scores the causes. It takes the card for itself.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <iostream>

#include "formats/verdict.hpp"
#include "report/wording.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace {

using namespace kg::gate;

struct Expected {
  std::string cause;
  std::string source;  // is in the line that it names
};

const std::map<std::string, Expected> kExpected{
    {"uncoalesced", {"no longer coalesced", "here: uncoalesced"}},
    {"spills", {"now spills", "k * kThreads"}},
    {"occupancy", {"through shared memory", "double_one"}},
    {"fp64", {"in FP64", "here: fp64"}},
    {"division", {"now divides", "here: division"}},
    {"tensor_cores", {"lost its Tensor Core", "sum +="}},
    {"atomics", {"as many atomics", "here: atomics"}},
    {"divergence", {"warps diverge", "++step"}},
    {"unrolling", {"lost unrolling", "here: unrolling"}},
    {"tail", {"its last wave", "decay_all"}},
    {"traffic", {"more traffic", "here: traffic"}},
    {"waits", {"16 more waits", ""}},
    {"bank_conflicts", {"bank conflicts", "tile[threadIdx.x][y]"}},
    {"narrower_access", {"loads are narrower", "load_vector"}},
    {"sleep", {"now sleeps", "__nanosleep"}}};

class PlantedSlowdowns : public testing::Test {
 protected:
  // A build folder with just that program.
  [[nodiscard]] std::string build_of(const char* program) const {
    const std::filesystem::path build = folder.path() / program;
    write_file(
        build / "kernelgate/suite.json",
        fmt::format(R"({{"format": 1, "gpu": "native", "source_dir": "{}", "ctest": "true", "programs": [
                 {{"name": "planted", "command": ["{}"], "baselines": "{}", "timeout_s": 120}}]}})",
                    build.string(), own_program().replace_filename(program).string(),
                    (build / "baselines").string()));
    return build;
  }

  // Returns how many have the right cause. A wrong one fails the test.
  std::size_t score(const std::string& path) {
    const std::string file = folder.path() / "verdict.json";
    const Exit exit =
        execute({.arguments = {own_program().replace_filename("kernelgate"), "paired", "--base",
                               build_of("planted_fast_perf"), "--build", build_of("planted_slow_perf"),
                               "--tolerance", "0.5%", "--json", file},
                 .environment = {{"PATH", path},
                                 {"KERNELGATE_BUDGET_SECONDS", "15"},
                                 {"KERNELGATE_EXPLAIN_SECONDS", "600"}},
                 .limit = std::chrono::minutes{15}});
    EXPECT_EQ(exit.code, 1);
    std::cout << exit.output;
    has_counters = exit.output.find("Causes such as uncoalesced access need") == std::string::npos;
    std::size_t right = 0;
    for (const Row& row : parse_verdict(read_file(file), file).benchmarks) {
      if (!row.explanation || row.explanation->cause.empty()) continue;
      const Expected& expected = kExpected.at(row.name);
      const bool is_right =
          report::describe_cause(*row.explanation).find(expected.cause) != std::string::npos &&
          row.explanation->source.find(expected.source) != std::string::npos;
      EXPECT_TRUE(is_right) << row.name;
      right += is_right ? 1 : 0;
    }
    std::cout << fmt::format("{} counters, {} of {} have the right cause.\n",
                             has_counters ? "With" : "Without", right, kExpected.size());
    return right;
  }

  TemporaryFolder folder;
  bool has_counters = false;
};

TEST_F(PlantedSlowdowns, GetTheRightCauseOrNone) {
  const std::size_t right = score(setting("PATH"));
  EXPECT_GE(right, has_counters ? 12 : 7);
}

TEST_F(PlantedSlowdowns, GetNoWrongCauseWhereCountersAreForbidden) {
  write_file(folder.path() / "ncu", "#!/bin/sh\necho ==ERROR== ERR_NVGPUCTRPERM");
  std::filesystem::permissions(folder.path() / "ncu", std::filesystem::perms::owner_all);
  EXPECT_GE(score(folder.path().string() + ':' + setting("PATH")), 7);
  EXPECT_FALSE(has_counters);
}

}  // namespace
