#include "measure/ctest.hpp"

#include <algorithm>
#include <set>

#include "formats/ctest.hpp"
#include "formats/encoding.hpp"
#include "formats/test_sources.hpp"
#include "store/verdicts.hpp"
#include "support/git.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// While CTest runs, and under a dashboard's tag, a log's name has more after its stem.
std::string newest_log(const fs::path& folder, const std::string& stem, fs::file_time_type since) {
  fs::path newest;
  for (const fs::path& file : files_in(folder)) {
    const std::string name = file.filename().string();
    if ((!name.starts_with(stem + '.') && !name.starts_with(stem + '_')) || fs::last_write_time(file) < since)
      continue;
    newest = file;
    since = fs::last_write_time(file);
  }
  return newest.empty() ? "" : to_utf8(read_file(newest));
}

}  // namespace

std::vector<ListedTest> list_tests(const Suite& suite) {
  if (!fs::exists(suite.build_dir / "CTestTestfile.cmake")) return {};
  // From a folder of its own, so that the build's hooks do not run and its logs stay as they are.
  const TemporaryFolder folder;
  write_file(folder.path() / "CTestTestfile.cmake", "subdirs(" + cmake_argument(suite.build_dir) + ")\n");
  const Exit exit = execute({.arguments = {suite.ctest, "--test-dir", folder.path(), "--show-only=json-v1"},
                             .environment = {{"KERNELGATE_LISTING", "1"}},
                             .limit = std::chrono::minutes{10},
                             .keep_errors = false});
  if (!exit.ok()) {
    throw Stop{Effect::undecided,
               "ctest could not list the tests, so some may not have run. It " + exit.describe(),
               "See what ctest --show-only says."};
  }
  return parse_test_list(exit.output);
}

TestOutcomes last_test_outcomes(const Suite& suite) {
  const fs::path mark = RunFiles{suite}.start_mark();
  if (!fs::exists(mark)) return {};
  const auto log = [&](const char* stem) {
    return newest_log(suite.build_dir / "Testing" / "Temporary", stem, fs::last_write_time(mark));
  };
  return parse_test_logs(log("LastTest"), log("LastTestsFailed"), log("LastTestsDisabled"));
}

std::vector<std::string> tests_gone_from_sources(const fs::path& repository, const std::string& commit) {
  // Over all the files together, so that a test that only moved is not gone.
  std::multiset<std::string> before;
  std::multiset<std::string> after;
  for (const std::string& path : files_changed_since(repository, commit)) {
    if (!may_declare_tests(path)) continue;
    for (const std::string& name : declared_tests(path, file_at(repository, commit, path)))
      before.insert(name);
    if (!fs::is_regular_file(repository / path)) continue;
    for (const std::string& name : declared_tests(path, read_file(repository / path))) after.insert(name);
  }
  std::vector<std::string> gone;
  std::ranges::set_difference(before, after, std::back_inserter(gone));
  return gone;
}

}  // namespace kg::gate
