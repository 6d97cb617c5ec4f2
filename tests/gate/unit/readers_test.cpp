#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "formats/googletest.hpp"
#include "gate/fuzz/readers.hpp"
#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Key;

Measurements rows(const std::string& json) {
  return parse_run(R"({"benchmarks": [)" + json + "]}", "r.json").benchmarks;
}

auto parsing_result(const std::string& bytes) {
  return [bytes] { parse_run(bytes, "r.json"); };
}

TEST(Names, DropRunSettingsAndKeepTheWork) {
  EXPECT_EQ(without_run_settings("a/8/min_time:0.100/min_warmup_time:1.000/iterations:10/repeats:3/"
                                 "process_time/manual_time/threads:4"),
            "a/8/threads:4");
  EXPECT_EQ(without_run_settings("a/real_time"), "a");
  EXPECT_EQ(without_run_settings("jacobi/iterations:50/n:64/repeats:3"), "jacobi/iterations:50/n:64");
  EXPECT_EQ(without_run_settings("manual_time"), "manual_time");
}

TEST(Names, PatternsKnowOnlyTheStar) {
  EXPECT_TRUE(matches("a/*/c*", "a/b/b/c"));
  EXPECT_TRUE(matches("f[T=?]*", "f[T=?] n=1"));
  EXPECT_FALSE(matches("a*a", "a"));
  EXPECT_FALSE(matches("a", "ab"));
  EXPECT_FALSE(matches("*b", "bc"));
}

TEST(Names, AFilterForATestLeavesOutItsNeighbours) {
  EXPECT_EQ(filter_for_case("D.n-1", {"D.n-1", "D.n_1", "D.n_2"}), "D.n?1-D.n_1");
}

TEST(GoogleBenchmark, ReadsErrorsSkipsNanAndFits) {
  for (const char* file : {"edge-cases/benchmark-1.7.1.json", "edge-cases/benchmark-1.9.5.json"}) {
    const Measurements found = read_run(data_path(file)).benchmarks;
    EXPECT_THAT(found.at("manual").runs_us, ElementsAre(DoubleNear(1000, 1e-6)));
    EXPECT_THAT(found.at("counters").runs_us, ElementsAre(DoubleNear(1000, 1e-6)));
    EXPECT_EQ(found.at("err").message, "launch failed");
    EXPECT_EQ(found.at("err").status, RunStatus::error);
    EXPECT_THAT(found.at("big_o/64").runs_us, ElementsAre(64));
    EXPECT_FALSE(found.contains("big_o"));
  }
  const Measurements newer = read_run(data_path("edge-cases/benchmark-1.9.5.json")).benchmarks;
  EXPECT_EQ(newer.at("one_rep_fails").status, RunStatus::error);
  EXPECT_EQ(newer.at("skipped").status, RunStatus::skipped);
  EXPECT_EQ(newer.at("skipped").message, "needs sm_90");
  EXPECT_THAT([] { read_run(data_path("edge-cases/benchmark-1.7.1-aborted.json")); },
              refuses_with("aborted.json: the JSON is cut off"));
}

TEST(GoogleBenchmark, TakesTheMedianOfRowsWithTheirOwnUnits) {
  const Measurements found =
      rows(R"({"name": "a", "real_time": 1, "time_unit": "ms"}, {"name": "a", "real_time": 2e6},
                                     {"name": "a", "real_time": 9, "time_unit": "s"}, {"name": "a_mean", "real_time": 5})");
  EXPECT_THAT(found, ElementsAre(Key("a")));
  EXPECT_THAT(found.at("a").runs_us, ElementsAre(2000));
}

TEST(GoogleBenchmark, ReadsAggregatesAlone) {
  const std::string mean =
      R"({"name": "a_mean", "real_time": 9, "time_unit": "us"}, {"name": "a_cv", "real_time": 0.01, "time_unit": "us"})";
  EXPECT_THAT(rows(mean).at("a").runs_us, ElementsAre(9));
  EXPECT_THAT(rows(mean + R"(, {"name": "a_median", "real_time": 7, "time_unit": "us"})").at("a").runs_us,
              ElementsAre(7));
  EXPECT_THAT(rows(R"({"name": "row_mean", "run_type": "iteration", "real_time": 1})"),
              ElementsAre(Key("row_mean")));
}

TEST(GoogleBenchmark, KeepsBenchmarksThatShareAName) {
  const Measurements found = rows(
      R"({"name": "a", "family_index": 0, "real_time": 1000}, {"name": "a", "family_index": 1, "real_time": 2000},
                                     {"name": "a/repeats:2", "family_index": 2, "real_time": 3000})");
  EXPECT_THAT(found, ElementsAre(Key("a"), Key("a #2"), Key("a #3")));
  EXPECT_THAT(found.at("a #2").runs_us, ElementsAre(2));
  EXPECT_THAT(
      rows(
          R"({"name": "a/8", "per_family_instance_index": 0, "real_time": 1}, {"name": "a/8", "per_family_instance_index": 1, "real_time": 2})"),
      ElementsAre(Key("a/8"), Key("a/8 #2")));
}

TEST(GoogleBenchmark, ATimeThatIsNoneIsAnError) {
  for (const std::string time : {"0", "-1", "NaN", "-NaN", "Infinity", "1e300"}) {
    EXPECT_EQ(
        rows(R"({"name": "a", "real_time": 5}, {"name": "a", "real_time": )" + time + "}").at("a").status,
        RunStatus::error)
        << time;
  }
}

TEST(NvBench, ReadsMeansAndTheCard) {
  const kg::gate::Run run = read_run(data_path("recordings/nvbench/same-1.json"));
  EXPECT_EQ(run.benchmarks.size(), 9U);
  EXPECT_THAT(run.benchmarks.at("gpu/W=negate/1024").runs_us, ElementsAre(DoubleNear(3.600246, 1e-6)));
  EXPECT_EQ(gpu_key(run.environment), "h100");
  EXPECT_EQ(run.environment.at("gpu_sm_count"), "132");
}

TEST(NvBench, TellsSkipsFromExceptions) {
  const Measurements found = rows(R"({"name": "k", "axes": null, "states": [
      {"name": "Device=3", "summaries": null, "is_skipped": true, "skip_reason": "too large"},
      {"name": "Device=3 n=2", "summaries": null, "is_skipped": true, "skip_reason": "Unexpected error: out of memory"},
      {"name": "Device=3 n=3", "summaries": null}]})");
  EXPECT_EQ(found.at("k").status, RunStatus::skipped);
  EXPECT_EQ(found.at("k/n=2").status, RunStatus::error);
  EXPECT_EQ(found.at("k/n=3").status, RunStatus::error);
}

TEST(NvBench, KnowsTheNoiseOfCpuTimesAndItsOldLayout) {
  const auto summary = [](const std::string& tag, const std::string& value) {
    return R"({"tag": "nv/cpu_only/)" + tag + R"(", "data": [{"name": "value", "value": ")" + value +
           R"("}]})";
  };
  const std::string summaries = join({summary("sample_size", "9"), summary("time/cpu/mean", "1e-4"),
                                      summary("time/cpu/stdev/relative", "0.3")});
  EXPECT_NEAR(
      rows(R"({"name": "k", "states": [{"name": "", "summaries": [)" + summaries + "]}]}").at("k").error_us,
      10, 1e-9);
  EXPECT_THAT([] { rows(R"({"name": "k", "states": {"Device=0": {"summaries": {}}}})"); },
              refuses_with("too old"));
}

std::string as_utf16(const std::string& ascii, bool big_endian) {
  std::string bytes;
  for (const char character : ascii) {
    bytes += big_endian ? std::string{'\0', character} : std::string{character, '\0'};
  }
  return bytes;
}

TEST(SavedFiles, GiveTheSameTimes) {
  const std::string plain = result_json({{"a//NaN", 12.5}});
  for (const std::string& bytes :
       {"\xEF\xBB\xBF" + plain, boost::replace_all_copy(plain, "\n", "\r\n"),
        "\xFF\xFE" + as_utf16(plain, false), "\xFE\xFF" + as_utf16(plain, true), as_utf16(plain, false),
        as_utf16(plain, true), "Running {x}\n{\"level\": \"info\"}\n[warn] caf\xE9\n" + plain + "done {}\n",
        boost::replace_all_copy(plain, "{}", "{\"host_name\": \"caf\xE9 \x1B[0m\"}")}) {
    EXPECT_THAT(parse_run(bytes, "r.json").benchmarks.at("a//NaN").runs_us, ElementsAre(12.5));
  }
}

TEST(SavedFiles, GiveTheSameInPiecesOfAnySize) {
  const std::string plain = "log {\n{\"level\": 1}\n" + result_json({{"µ", 12.5}, {"b", 1}}) + "done\n";
  for (std::size_t size = 1; size < 40; ++size) {
    std::size_t at = 0;
    const auto pieces = [&] {
      return plain.substr(std::min(std::exchange(at, at + size), plain.size()), size);
    };
    EXPECT_THAT(parse_run(pieces, "r.json").benchmarks.at("µ").runs_us, ElementsAre(12.5)) << size;
  }
}

TEST(OwnFiles, AreReadWholeOrRefused) {
  EXPECT_DOUBLE_EQ(policy_of("/*\n{\"format\": 1, \"tolerance\": \"30%\"}\n5\" */\r\n{\"tolerance\": \"1%\"}")
                       .limits("a", "")
                       .tolerance,
                   0.01);
  EXPECT_EQ(policy_of("{\"floor\": \"2\xB5s\"}").limits("a", "").floor_us, 2);
  EXPECT_THAT([] { policy_of(R"({"tolerance": "9%"}, "floor": "1us"})"); },
              refuses_with("expected end of input"));
  EXPECT_THAT([] { policy_of(std::string{"{ }\n\0{}", 7}); }, refuses_with("policy.json"));
  EXPECT_THAT([] { parse_baseline("{\"benchmarks\": {\"a\": {},\n\"a\": {}}}", "b.json"); },
              refuses_with(R"(b.json:2: the key "a" appears twice)"));
}

TEST(BrokenFiles, AreRefusedWithTheFileAndTheCause) {
  const std::string plain = result_json({{"a", 12.5}});
  EXPECT_THAT(parsing_result(" \n"), refuses_with("r.json: the file is empty"));
  EXPECT_THAT(parsing_result("name,real_time\na,1\n"), refuses_with("no JSON object"));
  EXPECT_THAT(parsing_result(R"({"benchmarks": []})"), refuses_with("holds no benchmark"));
  EXPECT_THAT(parsing_result(R"({"results": []})"), refuses_with(R"(no "benchmarks" list)"));
  EXPECT_THAT(parsing_result(R"({"benchmarks": [1]})"), refuses_with("no benchmark"));
  EXPECT_THAT(parsing_result(R"({"benchmarks": [{"name": "a"}]})"),
              refuses_with(R"(row 1: "real_time" is missing)"));
  EXPECT_THAT(parsing_result(R"({"benchmarks": [{"name": "a", "real_time": "1"}]})"),
              refuses_with("must be number"));
  EXPECT_THAT(parsing_result(boost::replace_all_copy(plain, "12.5", "12,5")),
              refuses_with("a number has a decimal comma"));
  EXPECT_THAT(parsing_result(boost::replace_all_copy(plain, "\"us\"", "\"min\"")),
              refuses_with(R"("time_unit" is "min")"));
  EXPECT_THAT(parsing_result(plain + plain), refuses_with("a second JSON document"));
  EXPECT_THAT(parsing_result("{\"context\": " + std::string(100000, '[')),
              refuses_with("limit of 64 levels"));
  EXPECT_THAT(parsing_result(format_baseline(baseline_of({{"a", 1}}))), refuses_with("is this a baseline"));
}

TEST(BrokenFiles, AreRefusedAboveTheSizeLimit) {
  const kg::gate::TemporaryFolder folder;
  write_file(folder.path() / "huge.json", "");
  fs::resize_file(folder.path() / "huge.json", kLargestFileBytes + 1);
  EXPECT_THAT([&] { read_run(folder.path() / "huge.json"); }, refuses_with("limit of 256 MiB"));
  EXPECT_THAT([&] { read_run(folder.path()); }, refuses_with("Is a directory"));
}

TEST(ReaderProperties, EveryCutOfAFileIsRefused) {
  const std::string whole = result_json({{"a", 1}, {"b\\\"}", 2}});
  for (std::size_t length = 0; length + 1 < whole.size(); ++length) {
    EXPECT_THAT(parsing_result(whole.substr(0, length)), refuses_with("r.json")) << length;
  }
}

TEST(ReaderProperties, MutationsAreReadOrRefusedButNeverCrash) {
  std::vector<std::string> seeds{result_json({{"a", 1}, {"b/8/repeats:2", 2}})};
  for (const auto& entry : fs::directory_iterator{data_path("formats")}) {
    if (entry.file_size() < 20000) seeds.push_back(read_file(entry.path()));
  }
  const std::vector<std::string> pieces{"",   "NaN", "-",  "0", "1e999", "null", "[",   "]",
                                        "{}", "\"",  "\\", ",", "\xFF",  "/*",   "true"};
  std::mt19937 random{1};
  for (int trial = 0; trial < 1500; ++trial) {
    std::string bytes = seeds[random() % seeds.size()];
    bytes.replace(random() % bytes.size(), random() % 4, pieces[random() % pieces.size()]);
    ASSERT_NO_THROW(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()))
        << bytes;
  }
}

}  // namespace
