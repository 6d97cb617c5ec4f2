#include "measure/summary.hpp"

#include "judge/plan.hpp"
#include "measure/ctest.hpp"
#include "store/verdicts.hpp"

namespace kg::gate {

std::optional<Verdict> summarise(const Suite& suite) {
  const std::filesystem::path verdicts = RunFiles{suite}.verdicts();
  const TestOutcomes outcomes = last_test_outcomes(suite);
  if (outcomes.empty() && !std::filesystem::exists(verdicts)) return std::nullopt;
  Verdict verdict = std::filesystem::exists(verdicts) ? merge_verdict_files({verdicts}) : Verdict{};
  std::vector<ListedTest> listed;
  try {
    listed = list_tests(suite);
  } catch (const Stop& stop) {
    stop.add_to(verdict);
  }
  if (listed.empty() && suite.gpu != "none") {
    for (const Program& program : suite.programs) listed.push_back({.name = program.test_name()});
  }
  account_for_tests(verdict, listed, outcomes);
  // Where the build names no model, only some tests learn which card they had.
  const std::string card = verdict.gpu(suite.label());
  verdict.rename_gpu("", suite.label());
  if (!card.empty()) verdict.rename_gpu(suite.label(), card);
  return verdict;
}

}  // namespace kg::gate
