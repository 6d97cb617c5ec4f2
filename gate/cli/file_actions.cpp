// The commands that work on files alone.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/publish.hpp"
#include "model/units.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate::cli {
namespace {

namespace fs = std::filesystem;

std::vector<gate::Run> read_runs(const std::vector<std::string>& files) {
  std::vector<gate::Run> runs;
  std::set<fs::path> seen;
  for (const std::string& file : files) {
    std::error_code no_path;  // a pipe has none
    if (const fs::path path = fs::canonical(file, no_path); !no_path && !seen.insert(path).second) {
      gate::progress(fmt::format("warning: {} is given twice, and counts once", file));
    } else {
      runs.push_back(gate::read_run(file));
    }
  }
  return runs;
}

gate::Policy read_policy(const std::string& file) {
  return file.empty() ? gate::Policy{} : gate::parse_policy(gate::read_file(file), file);
}

// What stands in the way of a baseline: errors, and skips without a reason.
Verdict check_recordable(const std::vector<gate::Run>& runs) {
  Verdict verdict = gate::compare(std::nullopt, runs, {}, {.card_has_baselines = true});
  std::erase_if(verdict.benchmarks, [](const gate::Row& row) { return row.effect == Effect::pass; });
  verdict.steps = {{.effect = verdict.effect(),
                    .note = "Nothing was recorded. A baseline needs runs in which every benchmark works."}};
  return verdict;
}

// Anything else that is there would be lost: a newer format, a damaged file's history, or a result given by
// mistake.
std::optional<gate::Baseline> baseline_to_replace(const std::string& file) {
  if (!fs::is_regular_file(file) || fs::file_size(file) == 0) return std::nullopt;
  try {
    return gate::read_baseline(file);
  } catch (const gate::InputError& error) {
    throw gate::InputError{
        fmt::format("{}. It was left as it is; delete it to record in its place.", error.what())};
  }
}

Verdict merge_files(const std::vector<std::string>& paths) {
  Verdict merged;
  for (const std::string& path : paths) {
    for (const fs::path& file :
         fs::is_directory(path) ? gate::json_files_in(path) : std::vector<fs::path>{path}) {
      merged.merge(verdict_of([&] { return gate::parse_verdict(gate::read_file(file), file.string()); }));
    }
  }
  return merged;
}

bool is_empty(const Verdict& verdict) {
  return verdict.benchmarks.empty() && verdict.tests.empty() && verdict.findings.empty();
}

}  // namespace

int record(const Arguments& arguments) {
  const std::vector<gate::Run> runs = read_runs(arguments.files);
  gate::common_environment(runs);
  if (const Verdict verdict = check_recordable(runs); verdict.effect() != Effect::pass) {
    return publish(verdict, {});
  }

  const gate::FolderLock lock{fs::path{arguments.baseline}.parent_path()};
  const gate::Baseline baseline = gate::record(runs, baseline_to_replace(arguments.baseline), gate::today(),
                                               arguments.update.request.reason);
  gate::write_file(arguments.baseline, gate::format_baseline(baseline));

  std::size_t fewest_runs = runs.size();
  for (const auto& [name, entry] : baseline.benchmarks) {
    if (entry.measured.ending == gate::Ending::timed) {
      fewest_runs = std::min(fewest_runs, entry.measured.runs_us.size());
    }
  }
  if (fewest_runs < gate::kRunsForABaseline) {
    gate::progress(
        fmt::format("warning: some times rest on only {}. Record from at least {} processes: fewer than five "
                    "hide the spread between them.",
                    gate::count_of(fewest_runs, "run"), gate::kRunsForABaseline));
  }
  std::cout << fmt::format("Recorded {} from {} in {}.\n",
                           gate::count_of(baseline.benchmarks.size(), "benchmark"),
                           gate::count_of(runs.size(), "run"), arguments.baseline);
  return 0;
}

int compare(const Arguments& arguments) {
  return publish(verdict_of([&] {
                   const gate::Policy policy = read_policy(arguments.policy);
                   const std::optional<gate::Baseline> baseline = gate::read_baseline(arguments.baseline);
                   const std::vector<gate::Run> runs = read_runs(arguments.files);
                   gate::Conditions conditions{
                       .today = gate::today(),
                       .record_command = fmt::format("kernelgate record --baseline {} RESULT.json...",
                                                     gate::shell_word(arguments.baseline)),
                       .attribute_command = "kernelgate attribute"};
                   if (!arguments.selection.patterns.empty()) {
                     conditions.selected = [&](const std::string& name) {
                       return arguments.selection.includes(name);
                     };
                   }
                   Verdict verdict = gate::compare(baseline, runs, policy, conditions);
                   if (!baseline) verdict.add_finding(Effect::pass, arguments.baseline + " does not exist.");
                   // Only a notice: one policy serves several programs, and these files may be those of one.
                   std::set<std::string> names;
                   for (const gate::Row& row : verdict.benchmarks) names.insert(row.name);
                   if (!verdict.partial) {
                     for (const std::string& problem : policy.unmatched(names)) {
                       verdict.add_finding(Effect::pass, problem + " in these files");
                     }
                   }
                   return verdict;
                 }),
                 arguments.outputs);
}

int calibrate(const Arguments& arguments) {
  std::vector<gate::Calibration> calibrations;
  const Verdict stopped = verdict_of([&] {
    calibrations =
        arguments.files.empty()
            ? gate::calibrate(gate::read_suite(arguments.build), arguments.selection,
                              arguments.calibration_runs)
            : std::vector{gate::calibrate(read_runs(arguments.files), read_policy(arguments.policy), {})};
    return Verdict{};
  });
  if (stopped.effect() != Effect::pass) return publish(stopped, {});
  gate::Calibration all;
  for (const gate::Calibration& part : calibrations) {
    all.benchmarks.insert(all.benchmarks.end(), part.benchmarks.begin(), part.benchmarks.end());
    all.trials = part.trials;
    all.red_trials.insert(part.red_trials.begin(), part.red_trials.end());
  }
  std::cout << report::terminal(all);
  return 0;
}

int review(const Arguments& arguments) {
  return publish(verdict_of([&] {
                   gate::Folder now;
                   for (const fs::path& file : gate::json_files_in(arguments.baselines)) {
                     now[file.lexically_relative(arguments.baselines).string()] = gate::read_file(file);
                   }
                   const gate::Folder before = gate::folder_at(arguments.baselines, arguments.against);
                   if (now.empty() && before.empty()) {
                     throw gate::InputError{arguments.baselines,
                                            "no baselines or policy, here or in " + arguments.against};
                   }
                   return gate::review(before, now);
                 }),
                 arguments.outputs);
}

int report(const Arguments& arguments) {
  Verdict verdict = merge_files(arguments.files);
  for (const std::string& gpu : arguments.expected) {
    const auto has_run = [&](const auto& items) {
      return std::ranges::count(items, gpu, &gate::Item::gpu) != 0;
    };
    const bool explained = std::ranges::any_of(verdict.findings, [&](const gate::Finding& finding) {
      return finding.gpu == gpu && finding.effect != Effect::pass && !finding.for_reviewers;
    });
    if (has_run(verdict.benchmarks) || has_run(verdict.tests) || explained) continue;
    verdict.add_finding(
        Effect::undecided,
        fmt::format("No results came from {}: its runner is offline, or its job was cancelled or died.", gpu),
        fmt::format("Bring the {} runner back, and run its job again.", gpu));
  }
  for (const std::string& problem : arguments.problems) {
    verdict.add_finding(Effect::fail, problem, "Read that job's log.");
  }
  if (is_empty(verdict)) {
    verdict.add_finding(Effect::undecided, "There are no verdicts in " + gate::join(arguments.files) + ".",
                        "Run the gate first.");
  }
  return publish(verdict, arguments.outputs, true);
}

int summary(const Arguments& arguments) {
  const gate::Suite suite = gate::read_suite(arguments.build);
  const Outputs outputs{.json = suite.work_dir() / "verdict.json", .html = suite.work_dir() / "report.html"};
  if (!fs::exists(verdict_folder(suite))) {
    for (const std::string& stale : {outputs.json, outputs.html}) fs::remove(stale);
    return 0;
  }
  std::cout << "\nKernelGate's summary. The full report is " << outputs.html << "\n\n";
  publish(merge_files({verdict_folder(suite)}), outputs, true);
  return 0;  // ctest has its own exit code, and would add an error of its own to any other
}

}  // namespace kg::gate::cli
