#include "measure/tests/sanitized_tests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builds/ctest.hpp"
#include "builds/options.hpp"
#include "builds/self_contained.hpp"
#include "formats/ctest.hpp"
#include "formats/googletest.hpp"
#include "measure/sources/pytest.hpp"
#include "measure/tests/test_run.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

struct Selected {
  std::vector<std::string> targets;
  bool has_others = false;  // nothing says what those are built from, so they run on any change
};

Selected uncommitted(const Suite& suite) {
  Selected selected{suite.sanitized, true};
  // Nothing says which files a pack has edits in.
  if (suite.origin) return suite.origin->commit.ends_with("-dirty") ? selected : Selected{};
  const std::string commit = resolve_commit(suite.source_dir, "HEAD");
  const fs::path repository = repository_of(suite.source_dir);
  if (repository.empty() || commit.empty()) return {};
  const Folders folders{suite};
  std::vector<fs::path> files;
  for (const std::string& file : files_changed_since(repository, commit)) {
    if (!folders.is_in_build(repository / file)) files.push_back(repository / file);
  }
  if (files.empty()) return {};
  // With no other build to compare with, nothing says which programs' flags that changed.
  if (selected.targets.empty() || std::ranges::any_of(files, is_cmake_file)) return selected;
  const BuildGraph graph{suite.build_dir};
  SelfContained self_contained{graph, folders};
  std::erase_if(selected.targets, [&](const std::string& target) {
    const auto is_edited = [&](const fs::path& input) {
      return std::ranges::any_of(files,
                                 [&](const auto& file) { return is_within(folders.real(input), file); });
    };
    return self_contained.objection(target).empty() &&
           std::ranges::none_of(graph.inputs(graph.steps_behind(target)), is_edited);
  });
  return selected;
}

// It runs each case once, and times nothing.
ListedTest pytest_as_a_test(const Program& declared, const Suite& suite) {
  const Program program = pytest::prepared(declared, suite, nullptr);
  ListedTest test{.name = program.test_name(), .command = pytest::plain_command(program)};
  test.settings["WORKING_DIRECTORY"] = {program.directory};
  for (const auto& [name, value] : program.variables)
    test.settings["ENVIRONMENT_MODIFICATION"].push_back(name + (value ? "=set:" + *value : "=unset:"));
  return test;
}

// CTest itself runs it, from a folder that has no other test, so that it passes or fails as it always does.
SanitizedTest set_apart(const ListedTest& test, const Suite& suite) {
  const fs::path folder = suite.work_dir() / "apart" / digest(test.name + join(test.command)).substr(0, 8);
  write_file(folder / "CTestTestfile.cmake", format_test(test));
  return {.group = test.name,
          .command = {suite.ctest, "--test-dir", folder, "--output-on-failure", "--no-tests=error"}};
}

std::vector<SanitizedTest> other_tests(const Suite& suite) {
  if (suite.sanitized_patterns.empty()) return {};
  std::vector<ListedTest> listed = list_tests(suite);
  std::erase_if(listed, [&](const ListedTest& test) {
    return test.command.empty() || test.command.front() == suite.kernelgate;
  });
  for (const Program& program : suite.programs) {
    if (program.harness == Harness::pytest) listed.push_back(pytest_as_a_test(program, suite));
  }
  std::set<std::string> unmatched{suite.sanitized_patterns.begin(), suite.sanitized_patterns.end()};
  std::vector<SanitizedTest> tests;
  for (const ListedTest& test : listed) {
    bool is_named = false;
    for (const std::string& pattern : suite.sanitized_patterns) {
      if (!matches(pattern, test.name)) continue;
      is_named = true;
      unmatched.erase(pattern);
    }
    if (is_named && !test.disabled) tests.push_back(set_apart(test, suite));
  }
  if (!unmatched.empty()) {
    throw Stop{Effect::fail,
               fmt::format(R"(kernelgate_sanitize names "{}", which matches no test that it can run.)",
                           *unmatched.begin()),
               "Correct the name. ctest -N lists the tests, and * stands for any text."};
  }
  return tests;
}

std::vector<SanitizedTest> tests_of(const Suite& suite, const Selected& selected) {
  std::vector<std::pair<std::size_t, SanitizedTest>> turns;
  for (const std::string& target : selected.targets) {
    const std::string& program = suite.test_programs.at(target);
    const std::vector<std::string> all = list_cases(program);
    std::size_t turn = 0;
    for (const std::string& test : all) {
      if (test.find("Nightly") != std::string::npos || test.find("DISABLED_") != std::string::npos) continue;
      turns.push_back(
          {turn++, {target.substr(0, target.rfind("_test")), test, program, filter_for_case(test, all)}});
    }
  }
  std::size_t turn = 0;
  for (SanitizedTest& test : selected.has_others ? other_tests(suite) : std::vector<SanitizedTest>{})
    turns.emplace_back(turn++, std::move(test));
  std::ranges::stable_sort(turns, {}, [](const auto& each) { return each.first; });
  std::vector<SanitizedTest> tests;
  tests.reserve(turns.size());
  for (auto& each : turns) tests.push_back(std::move(each.second));
  return tests;
}

}  // namespace

std::vector<SanitizedTest> changed_sanitized_tests(const Suite& suite,
                                                   const std::optional<Comparison>& comparison) {
  if (!comparison) return tests_of(suite, uncommitted(suite));
  Selected selected{suite.sanitized, true};
  std::erase_if(selected.targets, [&](const std::string& target) {
    return comparison->same_tests.contains(suite.test_programs.at(target));
  });
  return tests_of(suite, selected);
}

std::vector<SanitizedTest> all_sanitized_tests(const Suite& suite) {
  return tests_of(suite, {suite.sanitized, true});
}

}  // namespace kg::gate
