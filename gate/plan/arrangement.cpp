#include "plan/arrangement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "builds/ctest.hpp"
#include "builds/self_contained.hpp"
#include "formats/ctest.hpp"
#include "measure/cards/spread.hpp"
#include "measure/tests/batches.hpp"
#include "plan/comparison.hpp"
#include "store/presets.hpp"
#include "store/verdicts.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// All but the benchmarks, and the tests that wait for those.
std::vector<std::string> tests_before(const Suite& suite, const std::vector<ListedTest>& tests) {
  std::set<std::string> later;
  for (const Program& program : suite.programs) later.insert(program.test_name());
  for (std::size_t count = 0; std::exchange(count, later.size()) != later.size();) {
    for (const ListedTest& test : tests) {
      if (std::ranges::any_of(test.depends, [&](const std::string& name) { return later.contains(name); }))
        later.insert(test.name);
    }
  }
  std::vector<std::string> names;
  for (const ListedTest& test : tests) {
    if (!later.contains(test.name)) names.push_back(test.name);
  }
  return names;
}

// A wrong result matters more than a slow one, and tests would disturb the times. Of the benchmarks, those
// with a changed kernel go first.
std::string order_of(const Program& program, const std::vector<std::string>& tests,
                     const Comparison& comparison) {
  const bool has_a_changed_kernel = std::ranges::any_of(
      comparison.changed.kernels,
      [&](const ChangedKernel& kernel) { return kernel.targets.contains(program.target); });
  return fmt::format("set_tests_properties({} PROPERTIES DEPENDS {} COST {})\n",
                     cmake_argument(program.test_name()), cmake_argument(join(tests, ";")),
                     has_a_changed_kernel ? 2 : 1);
}

// While the base is built, nothing may open a changed source or a file of this build.
bool can_run_early(const std::string& target, const Workspace& own, const std::set<fs::path>& changed,
                   SelfContained& self_contained) {
  const std::vector<const NinjaStep*> steps = own.graph.steps_behind(target);
  const auto is_shared = [](const NinjaStep* step) {
    return step->rule.find("_SHARED_LIBRARY_") != std::string::npos;
  };
  const auto is_edited = [&](const fs::path& input) { return changed.contains(own.folders.real(input)); };
  return std::ranges::none_of(steps, is_shared) && std::ranges::any_of(own.graph.inputs(steps), is_edited) &&
         self_contained.objection(target).empty();
}

}  // namespace

std::size_t arrange_run(const Suite& suite, const TestFilter& filter, int owner) {
  const Comparison comparison = stored_comparison(suite).value_or(Comparison{});
  if (!needs_a_card(suite, comparison)) return 1;
  std::vector<ListedTest> tests;
  try {
    tests = list_tests(suite, filter.value_or(std::vector<std::string>{}));
  } catch (const Stop&) {
    return 1;  // the summary will tell of that
  }
  if (filter) plan_batches(suite, tests, owner);
  const std::size_t cards = spread_over_cards(suite, comparison.unchanged_programs, tests);
  const std::vector<std::string> before = tests_before(suite, tests);
  for (const Program& program : suite.programs) {
    const fs::path script = RunFiles{suite}.spread() / (program.name + ".cmake");
    write_file(script, bytes_if_present(script) + order_of(program, before, comparison));
  }
  return cards;
}

TestFilter filter_of_parent(const Suite& suite) {
  const std::vector<std::string> words = command_of_parent();
  std::vector<std::string> filter;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool has_a_value = i + 1 < words.size();
    if (word == "--preset" && has_a_value) {
      const std::optional<TestPreset> preset = read_presets(suite.source_dir, words[++i]).test;
      if (!preset) return std::nullopt;
      filter = preset->filter;
    } else if ((word == "-j" || word == "--parallel" || word == "--test-dir") && has_a_value) {
      ++i;
    } else if (!word.starts_with("-j") && word != "--output-on-failure" && word != "--progress") {
      return std::nullopt;
    }
  }
  return filter;
}

void EarlyTests::start(const Workspace& own, const std::vector<fs::path>& sources,
                       const std::vector<std::string>& filter) {
  const Suite& suite = own.suite;
  if (suite.gpu == "none" || !running_.empty()) return;
  std::set<fs::path> changed;
  for (const fs::path& source : sources) changed.insert(own.folders.repository() / source);
  SelfContained self_contained{own.graph, own.folders};
  std::map<std::string, std::string> programs = suite.test_programs;
  std::erase_if(programs,
                [&](const auto& test) { return !can_run_early(test.first, own, changed, self_contained); });
  if (programs.empty()) return;
  const std::vector<ListedTest> tests = list_tests(suite, filter);
  plan_batches(suite, tests, getpid());
  constexpr std::size_t kMostPrograms = 4;
  for (const auto& [target, program] : programs) {
    std::vector<std::string> words = command_of_a_batch(suite, program, tests);
    if (words.empty() || running_.size() == kMostPrograms) continue;
    const fs::path copy = copies_.path() / target;
    fs::copy_file(program, copy);
    words.front() = "/proc/self/exe";
    std::ranges::replace(words, program, copy.string());
    words.insert(words.end(), {"--batch-of", program});
    running_.try_emplace(program, Command{.arguments = words,
                                          .environment = {{kDriver, std::to_string(getpid())}},
                                          .inherited = suite.settings});
  }
}

void EarlyTests::keep_changed(const std::set<std::string>& unchanged_programs) {
  std::erase_if(running_, [&](const auto& each) { return unchanged_programs.contains(each.first); });
}

}  // namespace kg::gate
