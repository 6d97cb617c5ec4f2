#include "plan/packs.hpp"

#include <unistd.h>

#include "builds/cache.hpp"
#include "builds/packs/packing.hpp"
#include "formats/comparison.hpp"
#include "measure/cards/cards.hpp"
#include "plan/comparison.hpp"
#include "plan/summary.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/progress.hpp"

namespace kg::gate {

Verdict pack_builds(const Project& project, const Suite& suite, const std::filesystem::path& file) {
  const RunFiles files{suite};
  std::vector<Suite> builds{suite};
  std::optional<CachedFolder> held;  // keeps the base's build in the cache
  Verdict verdict;
  if (std::filesystem::exists(files.comparison())) {
    verdict = merge_verdict_files({files.verdict_of(kBaseNotes)});
    const Comparison comparison = parse_comparison(read_file(files.comparison()), files.comparison());
    if (!comparison.base_build.empty()) {
      held.emplace(comparison.cache_name);
      builds.push_back(read_manifest(comparison.base_build));
    }
  }
  progress("writing " + file.string());
  write_pack(file, builds, {.preset = project.preset, .gpu = project.gpu});
  for (const ListedTest& test : project.selected_tests(suite, false, {})) verdict.plan.push_back({test.name});
  verdict.add_finding(Effect::pass, {Why::packed, file.string()},
                      Reason{Why::run_the_pack, shell_word(file)});
  verdict.label(suite.label(), "");
  add_commit(verdict, suite);
  return verdict;
}

Verdict run_packed_tests(const Project& project, const Unpacked& unpacked, const TestsToRun& tests) {
  const Suite suite = read_suite(unpacked.build_dir());
  if (suite.gpu != "none" && !suite.allow_newer_gpu && !unpacked.pack().architectures.empty()) {
    const Card card = find_cards(suite, Purpose::correctness).front();
    unpacked.require_code_for(card.name(), card.capability());
  }
  resume_run(suite, getpid());
  return run_tests(project, suite, tests, unpacked.variables());
}

}  // namespace kg::gate
