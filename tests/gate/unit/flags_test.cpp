// The command lines that benchmark libraries are given.
#include "gate/support.hpp"
#include "measure/sources/nvbench_flags.hpp"
#include "measure/sources/programs.hpp"

namespace {

using namespace kg::gate;
using namespace support;
using testing::ElementsAre;

// What follows `command` to trace the first state of a benchmark.
std::string traced_by(const std::string& benchmark, const nvbench::Words& command = {"p"}) {
  const kg::gate::Run run = parse_run(R"({"benchmarks": [)" + benchmark + "]}", "result");
  const auto& [name, measured] = *run.benchmarks.begin();
  const auto listing = [](const nvbench::Words& words) {
    EXPECT_THAT(words, ElementsAre("p", "--list"));
    return "## [0] `2d` (1 configurations)\n\n## [7] `2d_stencil` (1 configurations)\n";
  };
  return join(nvbench::single_call_command(command, name, measured.axes, listing), "|");
}

std::string with_axis(const std::string& name, const std::string& type, const std::string& value,
                      const std::string& printed, const std::string& values = "{}, {}") {
  return R"({"name": "k", "axes": [{"name": ")" + name + R"(", "values": [)" + values +
         R"(]}], "states": [{"name": "Device=0 )" + name + '=' + printed +
         R"(", "axis_values": [{"name": ")" + name + R"(", "type": ")" + type + R"(", "value": ")" + value +
         R"("}]}]})";
}

std::string with_text(const std::string& name, const std::string& value) {
  return with_axis(name, "string", value, value);
}

TEST(NvBenchFlags, AStateIsSplitByTheNamesOfItsAxes) {
  EXPECT_EQ(traced_by(R"({"name": "a/b=c", "states": [
      {"name": "Device=0 RNG Distribution=x y=z Bytes/Item=2^4", "axis_values": [
        {"name": "RNG Distribution", "type": "string", "value": "x y=z"},
        {"name": "Bytes/Item", "type": "int64", "value": "16"}]}]})"),
            "p|--profile|--benchmark|a/b=c|--axis|RNG Distribution=x y=z|--axis|Bytes/Item[pow2]=4");
}

TEST(NvBenchFlags, AnAxisThatWasRenamedIsAskedForByItsFormerName) {
  EXPECT_THAT(
      nvbench::single_call_command({"p"}, "k/Old=long int N=3", {{.name = "New"}, {.name = "N"}}, nullptr),
      ElementsAre("p", "--profile", "--benchmark", "k", "--axis", "Old=long int", "--axis", "N=3"));
}

TEST(NvBenchFlags, ValuesAreWrittenAsNvBenchReadsThem) {
  const std::string start = "p|--profile|--benchmark|k";
  EXPECT_EQ(traced_by(with_text("T", "cuda::std::complex<float>")),
            start + "|--axis|T=[cuda::std::complex<float>,,]");
  EXPECT_EQ(traced_by(with_text("Size", "2^4")), start + "|--axis|Size=2^4");
  EXPECT_EQ(traced_by(with_axis("Q", "float64", "0.1234567", "0.12346")), start + "|--axis|Q=0.1234567");
  EXPECT_EQ(traced_by(with_axis("T", "string", "pair<a, b>", "pair<a, b>", "{}")), start);
  EXPECT_THAT([] { traced_by(with_text("T", "pair<a, b>")); },
              refuses_with(R"(cannot select "pair<a, b>" of "T")"));
}

TEST(NvBenchFlags, ANameThatStartsLikeANumberIsAskedForByItsIndex) {
  EXPECT_EQ(traced_by(R"({"name": "2d_stencil", "states": [{"name": "Device=0"}]})"),
            "p|--profile|--benchmark|7");
  EXPECT_THAT([] { traced_by(R"({"name": "3d", "states": [{"name": "Device=0"}]})"); },
              refuses_with("does not show the benchmark 3d"));
}

TEST(NvBenchFlags, TheProgramsOwnArgumentsAddNoOtherBenchmarkOrCard) {
  const nvbench::Words command{"p",           "--devices", "1",         "-b", "other",  "-a", "M=1",
                               "--benchmark", "k",         "--timeout", "3",  "--data", "in"};
  EXPECT_EQ(traced_by(with_text("T", "F32"), command),
            "p|--devices|0|--data|in|--profile|--benchmark|k|--axis|T=F32");
  EXPECT_THAT(nvbench::measuring_command({"p", "-b", "k", "-d", "[1,2]"}, "out"),
              ElementsAre("p", "-b", "k", "-d", "0", "--json", "out"));
}

TEST(GoogleBenchmarkFlags, NamesAreListedPlainlyWhateverFormatTheArgumentsAskFor) {
  const std::string script =
      R"(for flag; do case $flag in --benchmark_format=*) format=${flag#*=};; esac; done
      if [ "$format" = console ]; then echo copy; else echo '{"benchmarks": [{"name": "copy"}]}'; fi)";
  const Program program{.command = {"sh", "-c", script, "p", "--benchmark_format=json"}, .timeout_s = 60};
  EXPECT_THAT(list_benchmarks(program), ElementsAre("copy"));
}

}  // namespace
