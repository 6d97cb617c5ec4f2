#include "builds/ctest.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include "formats/ctest.hpp"
#include "store/verdicts.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// While CTest runs, and under a dashboard's tag, a log's name has more after its stem.
fs::path newest_log(const fs::path& folder, const std::string& stem, fs::file_time_type since) {
  fs::path newest;
  for (const fs::path& file : files_in(folder)) {
    const std::string name = file.filename().string();
    if ((!name.starts_with(stem + '.') && !name.starts_with(stem + '_')) || fs::last_write_time(file) < since)
      continue;
    newest = file;
    since = fs::last_write_time(file);
  }
  return newest;
}

}  // namespace

std::vector<ListedTest> list_tests(const Suite& suite, const std::vector<std::string>& filter) {
  if (!fs::exists(suite.build_dir / "CTestTestfile.cmake")) return {};
  // From a folder of its own, so that the build's hooks do not run and its logs stay as they are.
  const TemporaryFolder folder;
  write_file(folder.path() / "CTestTestfile.cmake", "subdirs(" + cmake_argument(suite.build_dir) + ")\n");
  std::vector<std::string> arguments{suite.ctest, "--test-dir", folder.path(), "--show-only=json-v1"};
  arguments.insert(arguments.end(), filter.begin(), filter.end());
  const Exit exit = execute({.arguments = arguments,
                             .inherited = suite.settings,
                             .limit = std::chrono::minutes{10},
                             .output = Output::data});
  if (!exit.ok()) {
    throw Stop{Effect::undecided,
               "ctest could not list the tests, so some may not have run. It " + exit.describe(),
               "See what ctest --show-only says."};
  }
  return parse_test_list(exit.output);
}

CtestResults last_test_outcomes(const Suite& suite) {
  const fs::path mark = RunFiles{suite}.start_mark();
  if (!fs::exists(mark)) return {};
  const auto log = [&](const char* stem) {
    return newest_log(suite.build_dir / "Testing" / "Temporary", stem, fs::last_write_time(mark));
  };
  std::ifstream output{log("LastTest")};  // all that every test printed, so of any size
  return parse_test_logs(output, bytes_if_present(log("LastTestsFailed")),
                         bytes_if_present(log("LastTestsDisabled")));
}

bool hooks_are_needed() {
  if (is_nested_run() || !setting(kDriver).empty()) return false;
  const std::vector<std::string> words =
      lines_of(read_file(fmt::format("/proc/{}/cmdline", getppid())), '\0');
  const auto lists = [](const std::string& word) {
    return word == "-N" || word.starts_with("--show-only") || word == "--print-labels";
  };
  return std::ranges::none_of(words, lists);
}

}  // namespace kg::gate
