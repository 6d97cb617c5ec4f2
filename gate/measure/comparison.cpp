#include "measure/comparison.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "formats/comparison.hpp"
#include "formats/test_sources.hpp"
#include "judge/plan.hpp"
#include "judge/reasons.hpp"
#include "measure/build_inputs.hpp"
#include "measure/ctest.hpp"
#include "measure/pairing.hpp"
#include "measure/vanished_tests.hpp"
#include "store/verdicts.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Asking Ninja and CTest about a build is most of what a small change waits for, so both are asked at once.
template <class Side, class Question>
auto ask_both(Side& base, Side& changed, const Question& ask) {
  auto of_base = std::async(std::launch::async, ask, std::ref(base));
  auto of_changed = ask(changed);
  return std::pair{of_base.get(), std::move(of_changed)};
}

// A test that CTest gives another environment than before, or "".
std::string test_with_new_environment(const std::vector<ListedTest>& before,
                                      const std::vector<ListedTest>& after, const Folders& base,
                                      const Folders& own) {
  for (const ListedTest& test : after) {
    const auto old = std::ranges::find(before, test.name, &ListedTest::name);
    if (old != before.end() && base.marked(old->environment) != own.marked(test.environment))
      return test.name;
  }
  return "";
}

class Changes {
 public:
  Changes(const Suite& suite, Comparison& comparison)
      : suite_(suite), comparison_(comparison), repository_(folders_of(suite).repository) {
    files_ = files_changed_since(repository_, comparison.commit, Untracked::ignore);
    for (const std::string& path : files_changed_since(repository_, comparison.commit, Untracked::count)) {
      note_edited_baselines(path);
      // Without Ninja, nothing else says whether a new source was found by a glob.
      if (!BuildInputs::can_read(suite) && may_declare_tests(path) && !is_within(path, suite.build_dir))
        files_.push_back(path);
    }
    std::erase_if(files_,
                  [&](const std::string& path) { return is_prose(path) || is_among_baselines(path); });
  }

  // Returns why everything must run, or "".
  std::string find_unchanged(const Suite& base, bool run_all) {
    BuildInputs before{base, suite_};
    BuildInputs after{suite_, base};
    const bool same_options = differing_options(base, suite_).empty();
    // A script can read anything, and so can a program whose build is not known.
    const auto agree = [&](const std::optional<std::string>& then, const std::optional<std::string>& now) {
      return now && then ? now == then : files_.empty() && same_options;
    };
    const auto has_same_inputs = [&](const std::string& target) {
      return std::apply(agree,
                        ask_both(before, after, [&](BuildInputs& side) { return side.fingerprint(target); }));
    };
    // A change to docs alone need not wait for a question about each target.
    const bool whole_build_is_same = files_.empty() && has_same_inputs("all");
    const auto is_same = [&](const std::string& target) {
      return target.empty() ? agree({}, {}) : whole_build_is_same || has_same_inputs(target);
    };
    std::set<std::string> programs;
    std::set<std::string> tests;
    for (const Program& program : suite_.programs) {
      const Program* twin = base.find_program(program.name);
      const bool same_target = is_same(program.target);
      if (twin != nullptr && program.trace == twin->trace &&
          agree(before.fingerprint(twin->command), after.fingerprint(program.command)) && same_target)
        programs.insert(program.name);
    }
    for (const auto& [target, file] : suite_.test_programs) {
      if (is_same(target)) tests.insert(file);
    }
    if (!BuildInputs::can_read(suite_) && !files_.empty())
      return "only a build by Ninja says what went into each program";
    for (const std::string& path : files_) {
      const bool is_deleted_source = !fs::exists(repository_ / path) && may_declare_tests(path);
      if (!is_cmake(path) && !is_deleted_source && !before.files_used().contains(path) &&
          !after.files_used().contains(path)) {
        return path + " changed, and goes into no test or benchmark program, so it may matter to any of them";
      }
    }
    comparison_.same_tests = tests;
    if (!run_all) {
      comparison_.unchanged_programs = programs;
      comparison_.unchanged_tests = tests;
    }
    return "";
  }

 private:
  [[nodiscard]] bool is_within(const std::string& path, const fs::path& folder) const {
    return !folder.empty() && (repository_ / path).string().starts_with((folder / "").string());
  }

  [[nodiscard]] bool is_among_baselines(const std::string& path) const {
    return path.ends_with(".json") && (is_within(path, suite_.resource_baselines) ||
                                       std::ranges::any_of(suite_.programs, [&](const Program& program) {
                                         return is_within(path, program.baselines);
                                       }));
  }

  void note_edited_baselines(const std::string& path) {
    const std::string file = fs::path{path}.filename();
    for (const Program& program : suite_.programs) {
      if (is_within(path, program.baselines) &&
          (file == "policy.json" || file == kRenamesFile || file == program.name + ".json"))
        comparison_.edited_programs.insert(program.name);
    }
  }

  const Suite& suite_;
  Comparison& comparison_;
  fs::path repository_;
  std::vector<std::string> files_;  // that may matter to a program
};

void note_missing_programs(const Suite& suite, const Suite& base, const std::string& commit, Verdict& notes) {
  for (const Program& program : base.programs) {
    if (suite.find_program(program.name) != nullptr) continue;
    const fs::path folder = folders_of(suite).unmarked(folders_of(base).marked(program.baselines));
    const Policy before = parse_folder(json_files_at(folder, commit), "the base's ").policy;
    const std::string reason = added_policy_reason(before, read_policy_in(folder), program.name, suite.gpu);
    const std::string text = fmt::format("The program {} is missing: only the base has it.", program.name);
    Finding& finding =
        reason.empty()
            ? notes.add_finding(
                  Effect::fail, text,
                  fmt::format(
                      R"(Restore it, or add {{"match": "{}", "reason": ...}} to "reasons" in the policy.)",
                      program.name))
            : notes.add_finding(Effect::pass, fmt::format("{} Reason: {}", text, reason));
    finding.for_reviewers = true;
  }
}

}  // namespace

Comparison prepare_comparison(const Suite& suite, const std::string& revision, bool run_all, Verdict& notes) {
  Comparison comparison{.commit = require_commit(suite.source_dir, revision)};
  notes.add_finding(Effect::pass, fmt::format("The base is commit {}.", comparison.commit.substr(0, 10)));
  Changes changes{suite, comparison};
  try {
    const BaseBuild base{suite, comparison.commit};
    base.build({});
    comparison.base_build = base.suite().build_dir;
    const auto [tests_before, tests_now] = ask_both(base.suite(), suite, &list_tests);
    if (const std::string test =
            test_with_new_environment(tests_before, tests_now, folders_of(base.suite()), folders_of(suite));
        !test.empty()) {
      notes
          .add_finding(Effect::pass,
                       fmt::format("The change gives {} another environment. Everything ran, and the base's "
                                   "programs had that environment too, so what it costs is not judged.",
                                   test))
          .for_reviewers = true;
    } else if (const std::string doubt = changes.find_unchanged(base.suite(), run_all);
               !doubt.empty() && !run_all) {
      notes.add_finding(Effect::pass, fmt::format("Everything ran: {}.", doubt));
    }
    if (const std::vector<std::string> options = options_of_unknown_origin(suite, comparison.commit);
        !options.empty()) {
      notes.add_finding(
          Effect::pass,
          fmt::format(
              "The base was given these settings of this build, so a change to them is not judged: {}. "
              "If they are defaults that an earlier commit left, delete the build folder.",
              shortened(join(options, " "), 600)));
    }
    note_differing_options(notes, base.suite(), suite);
    note_missing_programs(suite, base.suite(), comparison.commit, notes);
    add_vanished_tests(notes, vanished(tests_before, tests_now));
  } catch (const Stop& stop) {
    if (comparison.base_build.empty()) comparison.problem = stop.what();
    notes.add_finding(Effect::pass,
                      comparison.problem.empty()
                          ? stop.what()
                          : "The base cannot judge, so the baselines do. " + comparison.problem);
    add_vanished_tests(notes, tests_gone_from_sources(repository_of(suite.source_dir), comparison.commit));
  }
  std::vector<Part> parts;
  for (const Program& program : suite.programs) {
    if (!comparison.unchanged_programs.contains(program.name)) parts.push_back({program});
  }
  comparison.suite_size = count_benchmarks(parts);
  return comparison;
}

bool all_is_asked_for() {
  return !setting(kAllVariable).empty() && setting(kAllVariable) != "0";
}

void begin_run(const Suite& suite, const std::string& revision, bool run_all, int owner) {
  const RunFiles files{suite};
  files.begin();
  if (revision.empty()) return;
  Verdict notes;
  Comparison comparison = prepare_comparison(suite, revision, run_all, notes);
  comparison.owner = std::to_string(owner);
  files.save("(the base)", notes);
  write_file(files.comparison(), format_comparison(comparison));
}

std::optional<Comparison> comparison_of_this_run(const Suite& suite) {
  const fs::path file = RunFiles{suite}.comparison();
  if (is_nested_run() || !fs::exists(file)) return std::nullopt;
  Comparison comparison = parse_comparison(read_file(file), file);
  // One that a killed run left behind is about other code.
  const bool is_ours = comparison.owner == std::to_string(getppid()) || comparison.owner == setting(kDriver);
  return is_ours ? std::optional{comparison} : std::nullopt;
}

Verdict unchanged_verdict(const std::string& test_name) {
  return {.plan = {{test_name, Fate::unchanged}}};
}

}  // namespace kg::gate
