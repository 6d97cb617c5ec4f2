#include "plan/ctest_run.hpp"

#include <unistd.h>

#include <algorithm>

#include "measure/cards/cards.hpp"
#include "measure/cards/open_driver.hpp"
#include "model/comparison.hpp"
#include "plan/arrangement.hpp"
#include "plan/comparison.hpp"
#include "plan/coverage.hpp"
#include "plan/summary.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"

namespace kg::gate {
namespace {

// A preset's filter may leave tests out, which the review sees, and so may a shard. Nothing else may.
void require_selected_tests(Verdict& verdict, const std::vector<ListedTest>& tests) {
  std::set<std::string> selected;
  for (const ListedTest& test : tests) selected.insert(test.name);
  std::vector<std::string> left;
  for (const Planned& planned : verdict.with_outcome(Outcome::not_run)) {
    if (selected.contains(planned.name)) left.push_back(planned.name);
  }
  if (left.empty()) return;
  verdict.add_finding(Effect::undecided, {Why::ctest_did_not_run, left}, Why::remove_what_stops_ctest);
}

// All shards must use one label, also one whose tests never meet the card.
void account_for_shard(Verdict& verdict, const Suite& suite, const Shard& shard) {
  std::string label = suite.label();
  if (suite.gpu != "none") label = label_for(find_cards(suite, Purpose::correctness).front(), suite);
  verdict.label(label, "");
  verdict.rename_gpu(suite.label(), label);
  shard.account_for(verdict, label);
}

Exit test_with_interims(const Project& project, const Suite& suite, const TestsToRun& tests,
                        const std::vector<std::string>& options, const Variables& variables) {
  const auto tell_so_far = [&] {
    const std::filesystem::path folder = RunFiles{suite}.verdicts();
    if (std::filesystem::exists(folder)) tests.interim(merge_verdict_files({folder}));
  };
  Exit exit;
  with_interims(tell_so_far, [&](const auto& after_a_test) {
    exit = project.test(suite, tests.nightly, options, variables, after_a_test);
  });
  return exit;
}

}  // namespace

Verdict run_tests(const Project& project, const Suite& suite, const TestsToRun& tests, Variables variables) {
  const std::vector<std::string> options = tests.shard.ctest_options();
  // With more shards than tests some have nothing to do, and CTest would run everything for those.
  const bool has_tests = tests.shard.number == 1 ||
                         tests.shard.number <= project.selected_tests(suite, tests.nightly, {}).size();
  // The test that tells the benchmarks so may be in another shard.
  if (tests.nightly) write_file(RunFiles{suite}.nightly_mark(), "");
  variables.insert({{kDriver, std::to_string(getpid())}, {kBaseVariable, ""}});
  std::vector<std::string> run_options = options;
  constexpr std::size_t kUsualJobs = 4;
  if (const std::size_t cards = arrange_run(suite, project.filter(suite, tests.nightly, options), getpid());
      cards > 1)
    run_options.insert(run_options.end(), {"--parallel", std::to_string(std::max(cards, kUsualJobs))});
  const std::optional<Comparison> comparison = stored_comparison(suite);
  variables.merge(variables_for_coverage(suite, comparison));
  std::optional<OpenDriver> driver;
  if (needs_a_card(suite, comparison)) driver.emplace();
  variables[kProgressFileVariable] = tests.progress_file;
  const Exit exit =
      has_tests ? test_with_interims(project, suite, tests, run_options, variables) : Exit{.code = 0};

  Verdict verdict = summarise(suite, true).value_or(Verdict{});
  if (verdict.plan.empty() && has_tests) {
    verdict.add_finding(Effect::undecided, Why::no_test_ran, Why::enable_testing);
  } else if (!exit.ok() && verdict.effect() == Effect::pass) {
    verdict.add_finding(Effect::undecided, {Why::ctest_itself_failed, exit.describe()},
                        Why::read_ctests_output);
  } else if (verdict.effect() == Effect::pass && verdict.partial() && has_tests) {
    require_selected_tests(verdict, project.selected_tests(suite, tests.nightly, options));
  }
  if (tests.shard.count == 1) return verdict;
  try {
    account_for_shard(verdict, suite, tests.shard);
  } catch (const Stop& stop) {
    if (verdict.effect() == Effect::pass) stop.add_to(verdict);
  }
  return verdict;
}

}  // namespace kg::gate
