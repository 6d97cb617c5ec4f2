#include "judge/test_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/tool_output.hpp"

namespace kg::gate {
namespace {

TestRow row_for(const std::string& name, const CtestResult& outcome) {
  if (outcome.status == TestStatus::failed)
    return {{name, Effect::fail, {{Why::ctest_says_it_failed, lines_that_matter(outcome.output)}}}};
  if (outcome.status == TestStatus::skipped) return {{name, Effect::pass, {Why::test_is_disabled}}, true};
  return {{name}};
}

constexpr std::array kOtherTiers{"nightly", "planted"};

bool runs_in_pull_requests(const ListedTest& test) {
  return !test.disabled && std::ranges::find_first_of(test.labels, kOtherTiers) == test.labels.end();
}

std::set<std::string> tiers_left_out(const std::vector<ListedTest>& listed, const CtestResults& outcomes) {
  std::set<std::string> tiers{kOtherTiers.begin(), kOtherTiers.end()};
  for (const ListedTest& test : listed) {
    if (!outcomes.contains(test.name)) continue;
    for (const std::string& label : test.labels) tiers.erase(label);
  }
  return tiers;
}

}  // namespace

Verdict account_for_tests(const Verdict& verdict, const std::vector<ListedTest>& listed,
                          const CtestResults& outcomes) {
  std::map<std::string, Outcome> own;
  for (const Planned& planned : verdict.accounts()) {
    if (planned.outcome != Outcome::not_run) own[planned.name] = planned.outcome;
  }
  Verdict others;
  others.add_step(Effect::fail, Why::rerun_failed_tests);
  for (const auto& [name, outcome] : outcomes) {
    // CTest also sees what a verdict cannot, such as a time limit that passed just after it was written.
    const bool is_known =
        own.contains(name) && (outcome.status != TestStatus::failed || own.at(name) == Outcome::failed);
    if (is_known || outcome.status == TestStatus::blocked) continue;
    others.tests.push_back(row_for(name, outcome));
    others.plan.push_back({name, Verdict{.tests = {others.tests.back()}}.outcome()});
  }
  const std::set<std::string> left_out = tiers_left_out(listed, outcomes);
  std::map<std::string, std::size_t> namesakes;  // two folders may use one name
  for (const ListedTest& test : listed) {
    const auto is_left_out = [&](const std::string& label) { return left_out.contains(label); };
    if (std::ranges::any_of(test.labels, is_left_out)) continue;
    const std::size_t count = ++namesakes[test.name];
    const std::size_t turns = outcomes.contains(test.name) ? outcomes.at(test.name).places.size() : 0;
    if (count == 1 || count > turns) others.plan.push_back({numbered(test.name, count), Outcome::not_run});
  }
  return others;
}

std::vector<std::string> vanished(const std::vector<ListedTest>& before,
                                  const std::vector<ListedTest>& after) {
  std::set<std::string> kept;
  for (const ListedTest& test : after) {
    if (runs_in_pull_requests(test)) kept.insert(test.name);
  }
  std::vector<std::string> names;
  for (const ListedTest& test : before) {
    // A program that is not built is listed as "NAME.all", and its cases are unknown.
    const std::string program = test.name.substr(0, test.name.find('.') + 1);
    const auto next = kept.lower_bound(program);
    const bool program_is_kept = next != kept.end() && next->starts_with(program);
    const bool is_unknown =
        kept.contains(program + "all") || (test.name == program + "all" && program_is_kept);
    const bool is_gone = runs_in_pull_requests(test)
                             ? !kept.contains(test.name)
                             : std::ranges::count(after, test.name, &ListedTest::name) == 0;
    if (is_gone && !is_unknown) names.push_back(test.name);
  }
  return names;
}

void add_vanished_tests(Verdict& verdict, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    verdict.add_finding(Effect::pass, {Why::test_is_gone, name}).for_reviewers = true;
  }
}

void require_results_from(Verdict& verdict, const std::string& gpu) {
  const auto is_its = [&](const auto& item) {
    if (gpu == "native") return !item.gpu.empty() && item.gpu != "host";
    if (verdict.runners.contains(gpu)) return item.gpu == gpu || item.gpu == verdict.runners.at(gpu);
    // An RTX 4070 Ti that ran under its own name does not stand in for "rtx4070".
    const bool is_anothers =
        std::ranges::any_of(verdict.runners, [&](const auto& runner) { return runner.second == item.gpu; });
    return !is_anothers && (item.gpu == gpu || names_card(gpu, {{"gpu_name", item.gpu}}));
  };
  const auto is_problem = [&](const auto& item) { return is_its(item) && item.effect != Effect::pass; };
  if (std::ranges::any_of(
          verdict.findings,
          [&](const Finding& finding) { return is_problem(finding) && !finding.for_reviewers; }) ||
      std::ranges::any_of(verdict.tests, is_problem)) {
    return;
  }
  const auto is_result = [&](const TestRow& test) { return is_its(test) && test.name != "preflight"; };
  std::vector<std::string> left;
  for (const Planned& planned : verdict.with_outcome(Outcome::not_run)) {
    if (is_its(planned)) left.push_back(planned.name);
  }
  if (std::ranges::none_of(verdict.benchmarks, is_its) && std::ranges::none_of(verdict.tests, is_result) &&
      std::ranges::none_of(verdict.with_outcome(Outcome::unchanged), is_its)) {
    verdict.add_finding(Effect::undecided, {Why::no_results_from, gpu},
                        Reason{Why::bring_the_runner_back, gpu});
  } else if (!left.empty()) {
    verdict.add_finding(Effect::undecided, {Why::results_are_partial, gpu, left}, Why::run_the_rest);
  }
}

}  // namespace kg::gate
