#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "measure/bench.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

void audit_folder(const fs::path& folder, const std::vector<Program>& programs, Verdict& verdict) {
  std::set<std::string> names;
  for (const Program& program : programs) {
    for (const std::string& name : list_benchmarks(program)) names.insert(without_run_settings(name));
  }
  for (const fs::path& file : json_files_in(folder)) {
    if (file.parent_path() == folder || file.parent_path() == folder / "resources") continue;
    const Baseline baseline = parse_baseline(read_file(file), shown_path(file));
    for (const auto& [name, entry] : baseline.benchmarks) names.insert(name);
    if (std::ranges::count(programs, file.stem().string(), &Program::name) == 0) {
      verdict.add_finding(Effect::fail,
                          fmt::format("{} is missing: {} is its baseline, but the build has no such program.",
                                      file.stem().string(), shown_path(file)),
                          "Restore the program, or delete its baseline and record the reason in the policy.");
    }
  }
  // NVBench's names are known only from baselines, which a new program does not have yet.
  const Effect effect = std::ranges::any_of(programs, &Program::nvbench) ? Effect::pass : Effect::invalid;
  for (const std::string& problem : read_policy_in(folder).unmatched(names)) {
    verdict.add_finding(effect, problem, "Correct the policy.");
  }
}

}  // namespace

Verdict audit(const Suite& suite) {
  std::map<fs::path, std::vector<Program>> by_folder;
  for (const Program& program : Selection{}.programs_of(suite)) {
    by_folder[(program.baselines / "").parent_path()].push_back(program);
  }
  Verdict verdict;
  for (const auto& [folder, programs] : by_folder) audit_folder(folder, programs, verdict);
  if (verdict.effect() == Effect::pass) verdict.tests.push_back({{.name = "audit"}});
  return verdict;
}

}  // namespace kg::gate
