#include "plan/summary.hpp"

#include "builds/ctest.hpp"
#include "judge/coverage.hpp"
#include "judge/test_plan.hpp"
#include "plan/comparison.hpp"
#include "plan/coverage.hpp"
#include "store/secrets.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

// What CTest alone knows is kept beside the tests' own verdicts, so that their folder adds up to the summary.
constexpr const char* kOtherTests = "(other tests)";

}  // namespace

std::optional<Verdict> summarise(const Suite& suite, bool is_under_ci) {
  const RunFiles files{suite};
  discard_file(files.verdict_of(kOtherTests));
  const std::optional<Comparison> comparison = stored_comparison(suite);
  for (const auto& ended : {files.spread(), files.batches(), files.comparison()})
    std::filesystem::remove_all(ended);
  const CtestResults outcomes = last_test_outcomes(suite);
  const bool has_verdicts = std::filesystem::exists(files.verdicts());
  if (outcomes.empty() && !has_verdicts) return std::nullopt;
  Verdict verdict = has_verdicts ? merge_verdict_files({files.verdicts()}) : Verdict{};
  std::vector<ListedTest> listed;
  try {
    listed = list_tests(suite);
  } catch (const Stop& stop) {
    stop.add_to(verdict);
  }
  if (listed.empty() && suite.gpu != "none") {
    for (const Program& program : suite.programs) listed.push_back({.name = program.test_name()});
  }
  Verdict others = account_for_tests(verdict, listed, outcomes);
  add_commit(others, suite);
  // Where the build names no model, only some tests learn which card they had.
  const std::string card = verdict.gpu(suite.label()).empty() ? suite.label() : verdict.gpu(suite.label());
  // Only ci can put the tracer into the tests that are not the gate's.
  if (comparison) add_coverage(others, suite, *comparison, card, !others.tests.empty() && !is_under_ci);
  others.label(card, "");
  files.save(kOtherTests, others);
  verdict.merge(std::move(others));
  hide_secrets(verdict, suite.build_dir);
  for (const std::string& label : {std::string{}, suite.label()}) verdict.rename_gpu(label, card);
  judge_coverage(verdict);
  return verdict;
}

void add_commit(Verdict& verdict, const Suite& suite) {
  const std::string commit = suite.origin ? suite.origin->commit.substr(0, suite.origin->commit.find('-'))
                                          : resolve_commit(suite.source_dir, "HEAD");
  if (!commit.empty() && commit != "unknown") verdict.commits.insert(commit);
}

}  // namespace kg::gate
