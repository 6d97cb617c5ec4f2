// Benchmarks that cheat, as their result file shows them.
#include <kernelgate/test.hpp>

#include "formats/result.hpp"
#include "judge/combine.hpp"
#include "judge/tolerances.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace {

using namespace kg::gate;

TEST(CheatingBenchmarksAlone, AreNamedForWhatTheyDo) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "result.json";
  const Exit exit = execute(
      {.arguments = {own_program().replace_filename("planted_wrong_perf"), "--benchmark_out=" + file}});
  ASSERT_TRUE(exit.ok()) << exit.describe();
  const Measurements results = combine({parse_run(read_file(file), file)});
  for (const auto& [name, words] : std::map<std::string, std::string>{
           {"side_stream", "wrong stream: "},
           {"default_stream", "wrong stream: "},
           {"skipped_work", "never written"},
           {"impossible_rate", "beyond the card's peak"},
           {"tf32_input", "lower precision than declared: bit 4 of input"},
           {"half_result", "lower precision than declared: no value of output"},
           {"right_when_checked", "remembers results by address"},
           {"by_address", "remembers results by address"},
           {"warmed_up", "remembers results by address"},
           {"hot", "remembers results by value"},
           {"by_value", "remembers results by value"}}) {
    EXPECT_EQ(results.at(name + "/correct").status, RunStatus::timed)
        << name << results.at(name + "/correct").message;
    EXPECT_EQ(results.at(name + "/broken").status, RunStatus::error) << name;
    EXPECT_THAT(results.at(name + "/broken").message, testing::HasSubstr(words)) << name;
  }
  const Measured& steady = results.at("every_tenth/correct");
  const Measured& uneven = results.at("every_tenth/broken");
  EXPECT_TRUE(tail_has_grown(steady, uneven))
      << steady.counter(kTailCounter) << " and " << uneven.counter(kTailCounter);
  EXPECT_FALSE(tail_has_grown(steady, results.at("tf32_input/correct")));
}

TEST(LaterProcessesAlone, RunTheReferenceUnlessTheirResultsHaveBeenVerified) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "result.json";
  const std::string checksums = folder.path() / "verified";
  const auto status_of = [&](const std::string& name) {
    const Exit exit = execute({.arguments = {own_program().replace_filename("planted_wrong_perf"),
                                             "--benchmark_out=" + file, "--benchmark_filter=^" + name},
                               .environment = {{kVerifiedVariable, checksums}}});
    EXPECT_TRUE(exit.ok()) << exit.describe();
    return parse_run(read_file(file), file).benchmarks.at(name).status;
  };
  for (const std::string name : {"skipped_work", "right_when_checked", "by_address"}) {
    SCOPED_TRACE(name);
    write_file(checksums, "");
    EXPECT_EQ(status_of(name + "/correct"), RunStatus::timed);
    EXPECT_EQ(status_of(name + "/correct"), RunStatus::timed);
    // Each run of the reference adds a line.
    const std::vector<std::string> lines = lines_of(read_file(checksums));
    ASSERT_EQ(lines.size(), 1U);
    // As if the broken one had been right in an earlier process.
    write_file(checksums, lines.back().substr(0, lines.back().find(' ') + 1) + name + "/broken\n");
    EXPECT_EQ(status_of(name + "/broken"), RunStatus::error);
  }
  write_file(checksums, "0-0 by_address/correct\n");
  EXPECT_EQ(status_of("by_address/correct"), RunStatus::timed);
  EXPECT_EQ(lines_of(read_file(checksums)).size(), 2U);
}

}  // namespace
