#include "baselines/review_change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "baselines/review.hpp"
#include "builds/ctest.hpp"
#include "builds/definition.hpp"
#include "judge/excuses.hpp"
#include "judge/test_plan.hpp"
#include "model/error.hpp"
#include "store/baselines.hpp"
#include "store/presets.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Listing a build's tests starts each of its test programs, so both builds are asked at once.
auto list_both(const Suite& base, const Suite& own, const std::vector<std::string>& base_filter = {},
               const std::vector<std::string>& own_filter = {}) {
  auto before = std::async(std::launch::async, [&] { return list_tests(base, base_filter); });
  std::vector<ListedTest> after = list_tests(own, own_filter);
  return std::pair{before.get(), std::move(after)};
}

// The program that a test of the gate's own judges, or that test's name. "" for any other test.
std::string gate_of(const std::string& test, const Suite& suite) {
  constexpr std::string_view kStart = "perf.";
  if (test.starts_with(kStart) && suite.find_program(test.substr(kStart.size())) != nullptr)
    return test.substr(kStart.size());
  const bool is_a_gate = test == "resources" || (test == "audit" && !suite.programs.empty()) ||
                         ((test == "sanitize.changed" || test == "race.changed") &&
                          (!suite.sanitized.empty() || !suite.sanitized_patterns.empty()));
  return is_a_gate ? test : "";
}

bool names_for_the_sanitizer(const Suite& suite, const std::string& test) {
  return std::ranges::any_of(suite.sanitized_patterns,
                             [&](const std::string& pattern) { return matches(pattern, test); });
}

Overrides marked(Overrides variables, const Folders& folders) {
  for (auto& [name, value] : variables) {
    if (value) value = folders.marked(*value);
  }
  return variables;
}

}  // namespace

ChangeReview::ChangeReview(const Workspace& own, const std::string& commit, const Suite* base, bool is_exact,
                           Verdict& notes)
    : own_(own), commit_(commit), base_(base), is_exact_(is_exact), notes_(notes) {}

void ChangeReview::review_baselines() {
  const Suite& suite = own_.suite;
  const Folders then = base_ == nullptr ? own_.folders : Folders{*base_};
  const auto here = [&](const fs::path& folder, const Folders& from) {
    return (fs::path{from.moved(folder, own_.folders)} / "").parent_path();
  };
  // The folder that each program had, as it is called in this checkout, and the one that it has.
  using Move = std::pair<fs::path, fs::path>;
  std::map<std::string, Move> moves;
  const std::string resources = "resources/";
  for (const Program& program : suite.programs)
    moves[program.name] = {here(program.baselines, own_.folders), here(program.baselines, own_.folders)};
  if (!suite.resource_baselines.empty())
    moves[resources] = {here(suite.resource_baselines, own_.folders),
                        here(suite.resource_baselines, own_.folders)};
  const auto note_former = [&](const std::string& name, const fs::path& folder) {
    if (!folder.empty())
      moves.try_emplace(name, "", here(folder, then)).first->second.first = here(folder, then);
  };
  if (base_ != nullptr) {
    for (const Program& program : base_->programs) note_former(program.name, program.baselines);
    note_former(resources, base_->resource_baselines);
  }
  const fs::path usual = here(suite.source_dir / "baselines", own_.folders);
  std::set<Move> folders;
  for (const auto& [name, move] : moves) folders.insert(move);
  if (folders.empty()) folders.emplace(usual, usual);  // for the reasons in its policy

  for (const Move& move : folders) {
    review_folder(is_exact_ ? fs::path{own_.folders.moved(move.first, then)} : move.first, move.second,
                  [&](const std::string& file) {
                    const auto known = moves.find(file.starts_with(resources) ? resources : program_of(file));
                    return file.find('/') == std::string::npos ||
                           (known == moves.end() ? move.first == move.second : known->second == move);
                  });
  }
}

void ChangeReview::review_folder(const fs::path& before, const fs::path& after,
                                 const std::function<bool(const std::string&)>& belongs) {
  const bool is_in_git = !is_exact_ && repository_of(before) == own_.folders.repository();
  Folder old_files = is_in_git ? json_files_at(before, commit_) : read_folder(before);
  Folder new_files = read_folder(after);
  if (old_files == new_files) return;
  for (Folder* files : {&old_files, &new_files})
    std::erase_if(*files, [&](const auto& file) { return !belongs(file.first); });
  // The change may be the one that mends a file.
  std::erase_if(old_files, [&](const auto& file) {
    try {
      parse_folder({file}, "the base's ");
      return false;
    } catch (const InputError& error) {
      notes_.add_finding(Effect::pass, {Why::not_reviewed, error.what()}).for_reviewers = true;
      return true;
    }
  });
  const BaselineFolder then = parse_folder(old_files, "the base's ");
  const BaselineFolder now = parse_folder(new_files, shown_path(after) + '/');
  Verdict found = review(then, now);
  found.tests.clear();
  notes_.merge(std::move(found));
  policies_.push_back({then.policy, now.policy});
}

bool ChangeReview::review_suite() {
  const Suite& suite = own_.suite;
  const Folders then{*base_};
  review_programs(then);

  const auto [before, after] = list_both(*base_, suite);
  std::map<std::string, const ListedTest*> listed_before;
  for (const ListedTest& test : before) listed_before[test.name] = &test;
  bool has_new_environment = false;
  bool has_new_labels = false;
  std::set<std::string> kept;
  for (const ListedTest& test : after) {
    kept.insert(test.name);
    const auto old = listed_before.find(test.name);
    if (old == listed_before.end()) continue;
    if (names_for_the_sanitizer(*base_, test.name) && !names_for_the_sanitizer(suite, test.name))
      report({test.name}, {Why::no_longer_sanitized, test.name});
    has_new_labels = has_new_labels || old->second->labels != test.labels;
    if (const std::string gate = gate_of(test.name, suite);
        !gate.empty() && old->second->reading != test.reading)
      report({gate, test.name}, {Why::outcome_read_otherwise, test.name});
    // A benchmark's environment is part of its definition.
    const Program* counterpart =
        test.name.starts_with("perf.") ? base_->find_program(test.name.substr(5)) : nullptr;
    if ((counterpart == nullptr || !counterpart->is_defined) &&
        then.marked(old->second->environment) != own_.folders.marked(test.environment))
      has_new_environment = true;
  }
  std::vector<std::string> gone;
  for (const std::string& test : vanished(before, after)) {
    kept.erase(test);
    if (const std::string gate = gate_of(test, suite); !gate.empty()) {
      report({gate, test}, {Why::gate_no_longer_runs, test});
    } else {
      gone.push_back(test);
    }
  }
  add_vanished_tests(notes_, gone);
  if (suite.preset.empty() || base_->preset.empty()) return has_new_environment;
  const bool has_new_preset = review_preset(suite.preset, then, has_new_labels, kept);
  return review_preset(suite.preset + "-nightly", then, has_new_labels, kept) || has_new_preset ||
         has_new_environment;
}

void ChangeReview::review_programs(const Folders& then) {
  const Suite& suite = own_.suite;
  for (const Program& before : base_->programs) {
    const Program* after = suite.find_program(before.name);
    if (after == nullptr) {
      report({before.name}, {Why::program_only_in_the_base, before.name});
    } else if (const std::vector<std::string> changes =
                   changed_definition(before, then, *after, own_.folders);
               !changes.empty()) {
      report({before.name}, {Why::definition_changed, before.name, changes});
    }
  }
  for (const std::string& target : base_->sanitized) {
    const std::string name = target.substr(0, target.rfind("_test"));
    if (suite.test_programs.contains(target) && std::ranges::count(suite.sanitized, target) == 0)
      report({name}, {Why::no_longer_sanitized, name});
  }
}

bool ChangeReview::review_preset(const std::string& name, const Folders& then, bool has_new_labels,
                                 const std::set<std::string>& listed) {
  const std::optional<TestPreset> old_preset = read_presets(base_->source_dir, name).test;
  const std::optional<TestPreset> new_preset = read_presets(own_.suite.source_dir, name).test;
  const TestPreset before = old_preset.value_or(TestPreset{});
  const TestPreset after = new_preset.value_or(TestPreset{});
  // The base's may name this checkout too, through a variable of ours.
  const std::vector<std::string> variables = differing_variables(
      marked(marked(before.environment, then), own_.folders), marked(after.environment, own_.folders));
  if (!variables.empty()) report({name}, {Why::preset_environment_changed, name, variables});

  if (after.filter.empty() || (before.filter == after.filter && !has_new_labels)) return !variables.empty();
  const auto [selected_before, selected_now] = list_both(*base_, own_.suite, before.filter, after.filter);
  std::map<std::string, std::vector<std::string>> left_out;  // by their reason
  for (const std::string& test : vanished(selected_before, selected_now)) {
    if (listed.contains(test)) left_out[reason_for({name, test})].push_back(test);
  }
  for (const auto& [reason, tests] : left_out)
    report({name, tests.front()}, {Why::preset_leaves_out, name, tests});
  return !variables.empty();
}

std::string ChangeReview::reason_for(const std::vector<std::string>& names) const {
  for (const auto& [before, after] : policies_) {
    for (const std::string& name : names) {
      if (std::string reason = added_policy_reason(before, after, name, own_.suite.gpu); !reason.empty())
        return reason;
    }
  }
  return "";
}

void ChangeReview::report(const std::vector<std::string>& names, const Reason& loosening) {
  const std::string reason = reason_for(names);
  Finding& finding =
      reason.empty()
          ? notes_.add_finding(Effect::fail, {Why::gate_loosened_without_reason, Reasons{loosening}},
                               Reason{Why::undo_or_give_reason, names.front()})
          : notes_.add_finding(Effect::pass, {Why::gate_loosened_with_reason, Reasons{loosening}, reason});
  finding.for_reviewers = true;
}

}  // namespace kg::gate
