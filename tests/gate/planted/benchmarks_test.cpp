// Benchmarks that cheat, as their result file shows them.
#include <kernelgate/test.hpp>

#include "formats/result.hpp"
#include "judge/combine.hpp"
#include "judge/tolerances.hpp"
#include "model/slices.hpp"
#include "support/channel.hpp"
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

struct Turn {
  std::string checksum;
  Measured measured;
};

// One process that takes a turn, and is then checked against the checksum of a verified one.
Turn take_a_turn(const std::string& name, const std::string& verified) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "result.json";
  Channel channel;
  Child child{{.arguments = {own_program().replace_filename("planted_wrong_perf"), "--benchmark_out=" + file,
                             "--benchmark_filter=^" + name},
               .environment = {{kSlicesVariable, std::to_string(channel.other_end())}},
               .shared_descriptor = channel.other_end()}};
  channel.close_other_end();
  const auto answer = [&] { return channel.receive([&] { return child.attend(); }).value_or(""); };
  EXPECT_EQ(answer(), std::string{kReady} + name);
  channel.send(kSlice);
  answer();
  channel.send(with_checksum(kCheck, verified));
  const std::string checksum = checksum_in(answer());
  channel.send(kNext);
  EXPECT_TRUE(child.wait().ok());
  return {checksum, parse_run(read_file(file), file).benchmarks.at(name)};
}

TEST(LaterProcessesAlone, AreVerifiedUnlessTheirResultsHaveTheFirstsChecksum) {
  for (const std::string name : {"skipped_work", "right_when_checked", "by_address"}) {
    SCOPED_TRACE(name);
    const Turn first = take_a_turn(name + "/correct", "");
    ASSERT_NE(first.checksum, "");
    const Turn same = take_a_turn(name + "/correct", first.checksum);
    EXPECT_EQ(same.checksum, first.checksum);
    EXPECT_EQ(same.measured.status, RunStatus::timed);
    // Only a process that runs the reference lists its kernels.
    EXPECT_TRUE(same.measured.kernels.empty());
    EXPECT_EQ(take_a_turn(name + "/broken", first.checksum).measured.status, RunStatus::error);
  }
  const Turn other = take_a_turn("skipped_work/correct", "0-0");
  EXPECT_EQ(other.measured.status, RunStatus::timed);
  EXPECT_FALSE(other.measured.kernels.empty());
}

}  // namespace
