// Makes a verdict account for all that was expected of it.
#pragma once

#include "model/tests.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// What CTest knows beyond `verdict`, the merged verdicts of the gate's own tests: tests that are not
// the gate's, and tests that did not run. The nightly and planted tiers are expected only if some of them
// ran.
Verdict account_for_tests(const Verdict& verdict, const std::vector<ListedTest>& listed,
                          const CtestResults& outcomes);

// The tests that a pull request runs with `before` and not with `after`.
std::vector<std::string> vanished(const std::vector<ListedTest>& before,
                                  const std::vector<ListedTest>& after);
void add_vanished_tests(Verdict& verdict, const std::vector<std::string>& names);

// Makes it no pass unless it holds the whole of that GPU's results. "native" stands for any GPU.
void require_results_from(Verdict& verdict, const std::string& gpu);

}  // namespace kg::gate
