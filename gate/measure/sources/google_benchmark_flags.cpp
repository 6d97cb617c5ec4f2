#include "measure/sources/google_benchmark_flags.hpp"

#include "model/text.hpp"

namespace kg::gate::google_benchmark {
namespace {

std::vector<std::string> with_filter(std::vector<std::string> flags, const Subset& subset) {
  std::vector<std::string> patterns;
  for (const std::string& name : subset) {
    std::string& pattern = patterns.emplace_back();
    for (const char character : name) {
      // Escaped so that POSIX and ECMAScript syntax agree.
      const bool special = std::string_view{R"(.[\()*+?{|^$)"}.find(character) != std::string_view::npos;
      pattern += (special ? "\\" : "") + std::string{character};
    }
  }
  const std::string filter = "^(" + join(patterns, "|") + ")$";
  // A longer one overwhelms the regular expression library, and then the command line.
  constexpr std::size_t kLongestFilter = 12'000;
  if (!subset.empty() && filter.size() <= kLongestFilter) flags.push_back("--benchmark_filter=" + filter);
  return flags;
}

}  // namespace

std::vector<std::string> listing_flags() {
  // Versions after 1.9.5 list in the format that the program's arguments or environment ask for.
  return {"--benchmark_list_tests=true", "--benchmark_format=console"};
}

std::vector<std::string> measuring_flags(const Subset& subset, const std::string& file) {
  return with_filter({"--benchmark_out=" + file, "--benchmark_out_format=json"}, subset);
}

std::vector<std::string> single_call_flags(const Subset& subset) {
  return with_filter({"--benchmark_min_time=0", "--benchmark_repetitions=1"}, subset);
}

}  // namespace kg::gate::google_benchmark
