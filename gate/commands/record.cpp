#include <fmt/format.h>

#include <algorithm>

#include "baselines/record.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "commands/result_files.hpp"
#include "formats/baseline.hpp"
#include "judge/combine.hpp"
#include "judge/decide.hpp"
#include "judge/tolerances.hpp"
#include "model/statistics.hpp"
#include "model/units.hpp"
#include "store/baselines.hpp"
#include "store/replace.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

// What stands in the way of a baseline: errors, and skips without a reason.
Verdict check_recordable(const std::vector<Run>& runs) {
  Verdict verdict =
      decide({.question = Question::files, .conditions = {.card_has_baselines = true}, .alone = {runs}}, {});
  std::erase_if(verdict.benchmarks, [](const Row& row) { return row.effect == Effect::pass; });
  verdict.steps = {{.effect = verdict.effect(), .reasons = {Why::nothing_recorded}}};
  return verdict;
}

// Anything else that is there would be lost: a newer format, a damaged file's history, or a result given by
// mistake.
std::optional<Baseline> baseline_to_replace(const std::string& file) {
  if (!fs::is_regular_file(file) || fs::file_size(file) == 0) return std::nullopt;
  try {
    return read_baseline(file);
  } catch (const InputError& error) {
    throw InputError{
        fmt::format("{}. It was left as it is; delete it to record in its place.", error.what())};
  }
}

void warn_of_drift(const Baseline& baseline, const Policy& policy) {
  std::vector<std::string> names;
  const std::string gpu = gpu_key(baseline.environment);
  for (const auto& [name, entry] : baseline.benchmarks) {
    if (entry.measured.status == RunStatus::timed &&
        has_drifted(median(entry.measured.runs_us), entry.best_us, policy.limits(name, gpu)))
      names.push_back(name);
  }
  if (names.empty()) return;
  tell(
      fmt::format("warning: compare will fail {} for drifting past the limit from the best time ({}). Win "
                  "the time back, or "
                  "record with --accept-drift --reason '...'",
                  count_of(names.size(), "benchmark"), shortened(join(names), 300)));
}

class RecordCommand : public Command {
 public:
  Usage usage() override {
    return {"record",
            "Write a baseline from result files",
            {{{"--baseline", &baseline_, "The baseline file", "FILE", true},
              results_.paths_option(),
              reason_option(reason_),
              {.name = "--accept-drift",
               .value = &accept_drift_,
               .help = "Make these times the best ones, from which drift is counted",
               .needs = "--reason"}},
             results_.options()}};
  }

  int run() override {
    const Policy policy = results_.policy();
    const std::vector<Run> runs = results_.read(policy, std::nullopt);
    common_environment(runs);
    if (const Verdict verdict = check_recordable(runs); verdict.effect() != Effect::pass)
      return Outputs{}.publish(verdict);

    const FolderLock lock{folder_to_lock(baseline_)};
    const Baseline baseline = record(runs, baseline_to_replace(baseline_), today(), reason_, accept_drift_);
    write_file(baseline_, format_baseline(baseline));
    warn_of_drift(baseline, policy);

    std::size_t fewest_runs = runs.size();
    for (const auto& [name, entry] : baseline.benchmarks) {
      if (entry.measured.status == RunStatus::timed) {
        fewest_runs = std::min(fewest_runs, entry.measured.runs_us.size());
      }
    }
    if (fewest_runs < kRunsForABaseline) {
      tell(fmt::format(
          "warning: some times rest on only {}. Record from at least {} processes: fewer than five "
          "hide the spread between them.",
          count_of(fewest_runs, "run"), kRunsForABaseline));
    }
    print(fmt::format("Recorded {} from {} in {}.\n", count_of(baseline.benchmarks.size(), "benchmark"),
                      count_of(runs.size(), "run"), baseline_));
    return 0;
  }

 private:
  std::string baseline_;
  std::string reason_;
  bool accept_drift_ = false;
  ResultFiles results_;
};

}  // namespace

std::unique_ptr<Command> record_command() {
  return std::make_unique<RecordCommand>();
}

}  // namespace kg::gate::commands
