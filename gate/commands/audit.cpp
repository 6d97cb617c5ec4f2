#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "baselines/audit.hpp"
#include "commands/publish.hpp"
#include "measure/sources/programs.hpp"
#include "plan/comparison.hpp"
#include "store/baselines.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

Listing ask_for_names(const Program& program) {
  std::set<std::string> names;
  std::map<std::string, std::size_t> counts;
  for (const std::string& full_name : list_benchmarks(program)) {
    const std::string stem = without_run_settings(full_name);
    names.merge(possible_names(full_name));
    names.insert(numbered(stem, ++counts[stem]));
  }
  return {.names = names};
}

// CTest runs the audit after the programs.
std::optional<Listing> names_that_just_ran(const Suite& suite, const Program& program) {
  const fs::path file = RunFiles{suite}.verdict_of(program.test_name());
  if (!fs::exists(file)) return std::nullopt;
  const Verdict verdict = merge_verdict_files({file.string()});
  const bool ran = verdict.outcome() == Outcome::checked || verdict.outcome() == Outcome::failed;
  if (!ran || verdict.benchmarks.empty()) return std::nullopt;
  Listing listing{.ran_on = verdict.gpu()};
  for (const Row& row : verdict.benchmarks) listing.names.insert(row.name);
  return listing;
}

void find_unread_files(const fs::path& folder, const Listings& listings, Verdict& verdict) {
  for (const fs::path& file : files_in(folder)) {
    const std::string extension = boost::to_lower_copy(file.extension().string());
    const bool is_read = file.extension() == ".json" && file.parent_path() != folder;
    if (is_read || file.filename() == "policy.json" || file.filename() == kRenamesFile ||
        (extension != ".json" && extension != ".jsonc"))
      continue;
    // Another file there may be a baseline for `kernelgate compare`.
    const bool is_misplaced = listings.contains(file.stem());
    verdict.add_finding(is_misplaced ? Effect::invalid : Effect::pass, {Why::unread_file, shown_path(file)});
    if (is_misplaced) verdict.add_step(Effect::invalid, Why::move_the_file);
  }
}

Verdict audit_suite(const Suite& suite, bool is_a_test) {
  std::map<fs::path, Listings> by_folder;
  for (const Program& program : Selection{}.programs_of(suite)) {
    std::optional<Listing>& listing = by_folder[(program.baselines / "").parent_path()][program.name];
    if (program.speaks_google_benchmark()) {
      listing = ask_for_names(program);
    } else if (is_a_test) {
      listing = names_that_just_ran(suite, program);
    }
  }
  Verdict verdict;
  for (const auto& [folder, listings] : by_folder) {
    read_policy_in(folder);  // for what it says of a policy under another name
    const std::string place = shown_path(folder);
    verdict.merge(audit(parse_folder(read_folder(folder), place + '/'), listings, place));
    find_unread_files(folder, listings, verdict);
  }
  // CTest takes its exit code from its tests alone, so one of them must carry what its hook has found.
  if (const std::optional<Comparison> comparison = comparison_of_this_run(suite);
      is_a_test && comparison && comparison->is_blocked)
    verdict.merge(merge_verdict_files({RunFiles{suite}.verdict_of(kBaseNotes)}));
  if (verdict.effect() == Effect::pass) verdict.tests.push_back({{.name = "audit"}});
  return verdict;
}

class AuditCommand : public Command {
 public:
  Usage usage() override {
    return {"audit", "Check that the policy and the baselines name what exists", {job_.options()}};
  }

  int run() override {
    return job_.deliver([&](const Suite& suite) { return audit_suite(suite, !job_.test_name.empty()); });
  }

 private:
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> audit_command() {
  return std::make_unique<AuditCommand>();
}

}  // namespace kg::gate::commands
