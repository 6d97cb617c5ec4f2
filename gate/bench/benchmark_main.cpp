#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <span>
#include <string_view>

#include "kernelgate/benchmark.hpp"

namespace kg {
namespace {

// One line for each benchmark, without the label's JSON. The result file keeps everything.
class MedianReporter : public benchmark::ConsoleReporter {
 public:
  MedianReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    const auto median = std::ranges::find(runs, "median", &Run::aggregate_name);
    // Repetitions that succeeded are followed by their aggregates; those that failed took no time.
    const bool summarised_later =
        runs.size() > 1 && median == runs.end() && runs.front().real_accumulated_time > 0;
    if (runs.empty() || summarised_later) return;
    Run shown = median == runs.end() ? runs.front() : *median;
    if (shown.report_label.starts_with('{')) shown.report_label.clear();
    ConsoleReporter::ReportRuns({shown});
  }
};

bool has_flag(std::span<char*> arguments, std::string_view flag) {
  return std::ranges::any_of(arguments,
                             [&](std::string_view argument) { return argument.starts_with(flag); });
}

}  // namespace

int benchmark_main(int argc, char** argv) {
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  const bool only_listing = has_flag(arguments, "--benchmark_list_tests");
  const bool chose_format = has_flag(arguments, "--benchmark_format");
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    if (!only_listing) add_gpu_context();
  } catch (const std::exception& error) {
    std::cerr << "no benchmark ran: " << error.what() << '\n';
    return 3;
  }
  MedianReporter reporter;
  const std::size_t matched =
      chose_format ? benchmark::RunSpecifiedBenchmarks() : benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return matched == 0 ? 2 : 0;
}

}  // namespace kg
