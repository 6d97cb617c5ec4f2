// pytest-benchmark's files, and the versions that a program reports.
#include <boost/algorithm/string/replace.hpp>

#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;

std::string pytest_file() {
  return read_file(data_path("formats/pytest-benchmark-5.json"));
}

TEST(Python, ReadsPytestBenchmarksTimesCountersAndVersions) {
  const kg::gate::Run run = parse_run("collected 2 items\n" + pytest_file(), "file");
  ASSERT_THAT(run.benchmarks, testing::ElementsAre(testing::Key("test_ops.py::test_sum[1000]"),
                                                   testing::Key("test_ops.py::test_sum[100]")));
  const Measured& small = run.benchmarks.at("test_ops.py::test_sum[100]");
  EXPECT_NEAR(small.runs_us.at(0), 0.7057, 1e-4);
  EXPECT_NEAR(small.error_us, 0.037, 1e-3);
  EXPECT_EQ(small.counters, (Counters{{"peak_bytes", 800}}));
  EXPECT_EQ(run.environment, (Environment{{"python_version", "3.11.7"}, {"torch_version", "2.11.0"}}));
  EXPECT_THAT([] { parse_run(boost::replace_first_copy(pytest_file(), "\"median\"", "\"other\""), "file"); },
              refuses_with(R"(test_sum[100]: "median" is missing)"));
}

TEST(Python, ANewLibraryIsNamedAsANewDriverIs) {
  const auto under = [](const std::string& context, double time) {
    return parse_run(boost::replace_first_copy(result_json({{"a", time}}), "{}", "{" + context + "}"),
                     "file");
  };
  const Baseline baseline = parse_baseline(
      format_baseline(
          record({under(R"("torch": "2.10", "triton_version": "3.5", "library_version": "1.8")", 100)},
                 std::nullopt, "", "")),
      "");
  const Verdict upgraded = judged(baseline, {under(R"("torch": "2.11", "triton_version": "3.5")", 120)});
  EXPECT_EQ(upgraded.effect(), Effect::undecided);
  EXPECT_THAT(text_of(upgraded), AllOf(HasSubstr("Changed since the baseline: torch_version 2.10 -> 2.11."),
                                       HasSubstr("torch_version changed too")));
  EXPECT_EQ(judged(baseline, {under(R"("torch": "2.10", "library_version": "1.9")", 120)}).effect(),
            Effect::fail);
}

}  // namespace
