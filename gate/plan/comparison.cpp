#include "plan/comparison.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "baselines/review_change.hpp"
#include "builds/bases.hpp"
#include "builds/changed_kernels.hpp"
#include "builds/unchanged.hpp"
#include "formats/comparison.hpp"
#include "judge/test_plan.hpp"
#include "plan/parts.hpp"
#include "store/verdicts.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// A branch that is behind the named commit must not be blamed for lacking that commit's gains.
std::string choose_commit(const Suite& suite, const std::string& revision, Verdict& notes) {
  const std::string named = require_commit(suite.source_dir, revision);
  std::string commit = merge_base(suite.source_dir, named);
  notes.add_finding(Effect::pass, commit == named
                                      ? Reason{Why::base_is, commit.substr(0, 10)}
                                      : Reason{Why::base_is_the_merge_base, commit.substr(0, 10), revision});
  return commit;
}

// Builds that commit or, failing that, one of the few before it. Returns that one's name, or "".
std::string build_base(const Workspace& own, const std::string& commit, const BaseRequest& request,
                       std::optional<BaseBuild>& base, Verdict& notes) {
  constexpr int kMostCommits = 3;
  std::string problem;
  std::string tried = commit;
  for (int count = 0; count < kMostCommits && !tried.empty(); ++count) {
    try {
      base.emplace(own, tried, request.was_just_built ? Reuse::all : Reuse::what_is_current);
      base->before_a_first_build = request.before_a_first_build;
      base->build();
      if (count != 0) {
        notes.add_finding(Effect::pass, {Why::earlier_commit_judges, tried.substr(0, 10), problem})
            .for_reviewers = true;
      }
      return tried;
    } catch (const IsolationError& error) {
      error.add_to(notes);
      base.reset();
      return "";
    } catch (const BaseBuild::WithoutGate& stop) {
      if (problem.empty()) problem = stop.what();
      break;
    } catch (const Stop& stop) {
      if (problem.empty()) problem = stop.what();
    }
    tried = resolve_commit(own.suite.source_dir, fmt::format("{}^", tried));
  }
  base.reset();
  notes.add_finding(Effect::pass, {Why::baselines_stand_in, problem}).for_reviewers = true;
  return "";
}

// The programs that each edited baseline or policy is about, by its path from the repository's top.
std::map<fs::path, std::set<std::string>> edited_baselines(const Workspace& own,
                                                           const std::vector<fs::path>& sources) {
  std::map<fs::path, std::set<std::string>> by_folder;
  for (const Program& program : own.suite.programs)
    by_folder[own.folders.real(program.baselines)].insert(program.name);
  std::map<fs::path, std::set<std::string>> edited;
  for (const fs::path& source : sources) {
    const fs::path file = own.folders.repository() / source;
    if (file.extension() != ".json") continue;
    if (!own.suite.resource_baselines.empty() &&
        is_within(file, own.folders.real(own.suite.resource_baselines) / "resources"))
      edited[source];
    for (const auto& [folder, programs] : by_folder) {
      if (file == folder / "policy.json" || file == folder / kRenamesFile) {
        edited[source] = programs;
      } else if (is_within(file.parent_path().parent_path() / "", folder) && programs.contains(file.stem())) {
        edited[source].insert(file.stem());
      }
    }
  }
  return edited;
}

void note_objections(const std::map<std::string, std::string>& objections,
                     const std::vector<fs::path>& sources, Verdict& notes) {
  std::map<std::string, std::vector<std::string>> by_objection;
  for (const auto& [name, objection] : objections) by_objection[objection].push_back(name);
  std::vector<std::string> reasons;
  reasons.reserve(by_objection.size());
  for (const auto& [objection, names] : by_objection)
    reasons.push_back(fmt::format("{} ({})", shortened(join(names), 200), objection));
  if (reasons.empty()) return;
  notes.add_finding(Effect::pass, {Why::may_read_what_changed,
                                   sources.size() == 1 ? sources.front().string() : "what changed",
                                   shortened(join(reasons, "; "), 600)});
}

void select_what_runs(const Workspace& own, const BaseBuild& base, StepPairs& steps, bool run_all,
                      Comparison& comparison, Verdict& notes) {
  const auto edited = edited_baselines(own, base.differing_sources());
  const Unchanged unchanged =
      find_unchanged(own, base, steps, [&](const fs::path& file) { return edited.contains(file); });
  comparison.same_tests = unchanged.tests;
  if (run_all) return;
  comparison.unchanged_programs = unchanged.programs;
  comparison.unchanged_by_reads = unchanged.by_reads;
  comparison.unchanged_tests = unchanged.tests;
  note_objections(unchanged.objections, base.differing_sources(), notes);
}

void compare_with(const Workspace& own, const BaseBuild& base, ChangeReview& review, bool run_all,
                  Comparison& comparison, Verdict& notes) {
  comparison.base_build = base.suite().build_dir;
  comparison.cache_name = base.cache_name();
  write_file(RunFiles{own.suite}.isolation(), format_isolation(base.isolation()));
  for (const auto& [file, programs] : edited_baselines(own, base.differing_sources()))
    comparison.edited_programs.insert(programs.begin(), programs.end());
  for (const Program& program : own.suite.programs) {
    const Program* counterpart = base.suite().find_program(program.name);
    if (counterpart != nullptr &&
        base.folders().marked(counterpart->baselines) != own.folders.marked(program.baselines))
      comparison.edited_programs.insert(program.name);
  }
  if (const std::set<std::string>& options = base.record().options; !options.empty()) {
    notes.add_finding(Effect::pass,
                      {Why::unexplained_settings, shortened(join({options.begin(), options.end()}), 600)});
  }
  note_differing_options(notes, base.suite(), own.suite);
  try {
    StepPairs steps{own, base.folders(), base.differing_sources()};
    comparison.changed = find_changed_kernels(own, steps);
    if (review.review_suite()) {
      notes.add_finding(Effect::pass, Why::everything_ran);
    } else {
      select_what_runs(own, base, steps, run_all, comparison, notes);
    }
  } catch (const Stop& stop) {
    stop.add_to(notes);
  }
}

}  // namespace

Comparison prepare_comparison(const Suite& suite, const BaseRequest& request, Verdict& notes) {
  const std::string commit = choose_commit(suite, request.revision, notes);
  const Workspace own{suite};
  std::optional<BaseBuild> base;
  Comparison comparison{.commit = build_base(own, commit, request, base, notes)};
  ChangeReview review{own, commit, base ? &base->suite() : nullptr, comparison.commit == commit, notes};
  review.review_baselines();
  if (base) compare_with(own, *base, review, request.runs_all, comparison, notes);
  comparison.is_blocked = notes.effect() != Effect::pass;
  std::vector<Part> parts;
  for (const Program& program : suite.programs) {
    if (!comparison.unchanged_programs.contains(program.name)) parts.push_back({program});
  }
  // Host tests need none, and those of the nightly tier find it themselves.
  const auto needs_it = [&](const auto& test) {
    const auto& [target, program] = test;
    return !comparison.unchanged_tests.contains(program) &&
           (suite.unsanitized.contains(program) || std::ranges::count(suite.sanitized, target) != 0);
  };
  comparison.needs_a_card = !parts.empty() || !comparison.edited_programs.empty() || !base ||
                            !suite.sanitized_patterns.empty() ||
                            std::ranges::any_of(suite.test_programs, needs_it);
  comparison.suite_size = count_benchmarks(parts);
  return comparison;
}

bool all_is_asked_for() {
  return !setting(kAllVariable).empty() && setting(kAllVariable) != "0";
}

void begin_run(const Suite& suite, const BaseRequest& request, int owner) {
  const RunFiles files{suite};
  files.begin();
  if (request.revision.empty()) return;
  Verdict notes;
  Comparison comparison = prepare_comparison(suite, request, notes);
  comparison.owner = std::to_string(owner);
  notes.label(suite.label(), "");
  files.save(kBaseNotes, notes);
  write_file(files.comparison(), format_comparison(comparison));
}

void resume_run(const Suite& suite, int owner) {
  const RunFiles files{suite};
  write_file(files.start_mark(), "");
  if (!fs::exists(files.comparison())) return;
  Comparison comparison = parse_comparison(read_file(files.comparison()), files.comparison());
  comparison.owner = std::to_string(owner);
  comparison.cache_name.clear();
  write_file(files.comparison(), format_comparison(comparison));
}

std::optional<Comparison> stored_comparison(const Suite& suite) {
  const fs::path file = RunFiles{suite}.comparison();
  return fs::exists(file) ? std::optional{parse_comparison(read_file(file), file)} : std::nullopt;
}

std::optional<Comparison> comparison_of_this_run(const Suite& suite) {
  std::optional<Comparison> comparison = stored_comparison(suite);
  return comparison && is_owner_of_this_run(comparison->owner) ? comparison : std::nullopt;
}

bool needs_a_card(const Suite& suite, const std::optional<Comparison>& comparison) {
  return suite.gpu != "none" && (!comparison || comparison->needs_a_card);
}

Verdict unchanged_verdict(const std::string& test_name) {
  return {.plan = {{test_name, Outcome::unchanged}}};
}

}  // namespace kg::gate
