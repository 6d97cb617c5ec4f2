#include "history/commit_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/units.hpp"
#include "plan/parts.hpp"
#include "plan/pipeline.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// Stands for the change of a commit at which the program does not end. It is beyond any that can be measured.
constexpr double kOutOfTime = 50;

Stop lacks(const Suite& build, const std::string& what) {
  return {Effect::undecided,
          fmt::format("Commit {} has no {}.", describe_commit(build.source_dir).substr(0, 10), what),
          "Name other commits."};
}

const Program& program_in(const Suite& build, const std::string& name) {
  const Program* program = build.find_program(name);
  if (program == nullptr) throw lacks(build, "program " + name);
  return *program;
}

Subset subset_in(const Suite& build, const std::string& program, const Selection& selection) {
  const std::optional<Subset> subset = subset_for(program_in(build, program), selection);
  if (!subset) throw lacks(build, "benchmark " + join(selection.patterns));
  return *subset;
}

double time_in(const Run& run, const std::string& name) {
  const auto found = run.benchmarks.find(name);
  if (found == run.benchmarks.end() || found->second.status != RunStatus::timed) {
    throw Stop{
        Effect::undecided,
        fmt::format("{} gave no time. {}", name, found == run.benchmarks.end() ? "" : found->second.message),
        "Name other commits."};
  }
  return found->second.runs_us.front();
}

}  // namespace

CommitPairs::CommitPairs(const Suite& suite, std::vector<std::string> commits, const Selection& selection)
    : suite_(suite), own_(suite), commits_(std::move(commits)), selection_(selection) {
  const Environment environment = environment_of(find_cards(suite, Purpose::timing).front(), suite);
  const std::string question =
      join({commits_.front(), commits_.back(), join(selection.patterns), join(selection.programs),
            describe(environment), value_of(environment, "gpu_uuid"), suite.compiler_flags});
  file_ = suite.work_dir() / fmt::format("bisect-{}.json", digest(question));
  if (!std::filesystem::exists(file_)) return;
  notes_ = parse_bisect_notes(read_file(file_), shown_path(file_));
  tell("going on from " + shown_path(file_));
}

const Suite& CommitPairs::build(std::size_t commit, const std::string& program) {
  BaseBuild& build = builds_.try_emplace(commit, own_, commits_[commit]).first->second;
  build.build(program);
  return build.suite();
}

Verdict CommitPairs::judge(std::size_t base, std::size_t candidate, const std::string& program,
                           const Selection& selection) {
  match_.reset();
  const Suite& before = build(base, program);
  const Suite& after = build(candidate, program);
  Bench bench{suite_};
  const Program& changed = program_in(after, program);
  // Small losses are worth finding too, and no waiver or rule has a say.
  Conditions conditions = bench.conditions(selection);
  conditions.tolerance = 0.003;
  return judge_program(bench, {{changed, subset_in(after, program, selection)}, selection, &before, &after},
                       {}, {Question::search, conditions});
}

Verdict CommitPairs::judge(std::size_t base, std::size_t candidate) {
  return judge(base, candidate, notes_.program, {.patterns = {notes_.benchmark}});
}

// A benchmark that has been removed since is looked for in the bad commit, if its program is named.
std::vector<Part> CommitPairs::parts() {
  if (selection_.programs.size() == 1)
    return parts_of(build(commits_.size() - 1, selection_.programs.front()), selection_);
  try {
    return parts_of(suite_, selection_);
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}. If it has been removed since, name its program too.", error.what())};
  }
}

void CommitPairs::choose_benchmark() {
  if (!notes_.benchmark.empty()) return;
  const std::vector<Part> parts = this->parts();
  if (parts.size() == 1 && parts.front().subset.size() == 1) {
    notes_.program = parts.front().program.name;
    notes_.benchmark = without_run_settings(*parts.front().subset.begin());
    return;
  }
  constexpr double kFarAhead = 1e6;
  double worst = 0;
  for (const Part& part : parts) {
    Verdict ends;
    try {
      ends = judge(0, commits_.size() - 1, part.program.name, selection_);
    } catch (const Stop& stop) {
      if (!stop.timed_out || !choose_one_that_hangs(part.program.name)) throw;
      return;
    }
    for (const Row& row : ends.benchmarks) {
      // A name may hold a star, and then matches others too.
      const bool is_named = row.ratio && selection_.patterns == std::vector{row.name};
      const double loss = (row.ratio ? row.low : 0) + (is_named ? kFarAhead : 0);
      if (loss <= worst) continue;
      worst = loss;
      notes_.program = part.program.name;
      notes_.benchmark = row.name;
    }
  }
  if (notes_.benchmark.empty())
    throw Stop{Effect::undecided, "No benchmark that matches has a time at both commits.",
               "Name other commits, or another filter."};
}

bool CommitPairs::choose_one_that_hangs(const std::string& program) {
  notes_.program = program;
  return std::ranges::any_of(judge(0, 0, program, selection_).benchmarks, [&](const Row& row) {
    notes_.benchmark = row.name;
    match_.reset();
    return row.ratio && measure_anew(0, commits_.size() - 1) == kOutOfTime;
  });
}

bool CommitPairs::hangs() const {
  const auto ends = notes_.changes.find(commits_.front() + ".." + commits_.back());
  return ends != notes_.changes.end() && std::ranges::count(ends->second, kOutOfTime) != 0;
}

CommitPairs::Match::Match(const Suite& own, const Pair<const Suite*>& builds, const std::string& program,
                          const std::string& benchmark)
    : bench(own),
      old_side(bench.source(*builds.base, program_in(*builds.base, program))),
      new_side(bench.source(*builds.changed, program_in(*builds.changed, program))),
      subsets{subset_in(*builds.base, program, {.patterns = {benchmark}}),
              subset_in(*builds.changed, program, {.patterns = {benchmark}})},
      pairs(old_side, new_side, [](const std::string&) { return 0.01; }, bench.card().exclusive) {}

double CommitPairs::measure_anew(std::size_t base, std::size_t candidate) {
  if (!match_) {
    match_.emplace(suite_,
                   Pair<const Suite*>{&build(base, notes_.program), &build(candidate, notes_.program)},
                   notes_.program, notes_.benchmark);
  }
  Pair<Run> runs;
  for (int attempt = 1;; ++attempt) {
    try {
      runs = match_->pairs.measure(match_->subsets);
      break;
    } catch (const IsolationError&) {
      throw;
    } catch (const Stop& stop) {
      if (attempt == 1) continue;  // one crash does not make a commit broken
      // A hang that is gone by the bad commit is not what is looked for.
      if (stop.timed_out && (candidate == commits_.size() - 1 || hangs())) return kOutOfTime;
      throw;
    }
  }
  return std::log(time_in(runs.changed, notes_.benchmark) /
                  on_the_base([&] { return time_in(runs.base, notes_.benchmark); }));
}

std::optional<double> CommitPairs::measure(std::size_t base, std::size_t candidate) {
  const std::string key = commits_[base] + ".." + commits_[candidate];
  const std::size_t place = replayed_[key]++;
  std::vector<double>& changes = notes_.changes[key];
  if (place < changes.size()) return changes[place];
  if (!changes.empty() && changes.back() == kOutOfTime) return kOutOfTime;  // too dear to see again
  if (notes_.broken.contains(commits_[candidate])) return std::nullopt;
  // The card is free for others while a commit builds, and the cache may drop the other builds.
  if (std::exchange(matched_, key) != key) match_.reset();
  std::erase_if(builds_, [&](const auto& item) {
    return item.first != 0 && item.first != base && item.first != candidate;
  });
  // What is wrong with the base must not be put down to the candidate.
  if (!match_) subset_in(build(base, notes_.program), notes_.program, {.patterns = {notes_.benchmark}});
  try {
    changes.push_back(measure_anew(base, candidate));
    tell(fmt::format("commit {} of {} ({}), pair {}: {} beside {}", candidate, commits_.size() - 1,
                     commits_[candidate].substr(0, 10), changes.size(),
                     changes.back() == kOutOfTime ? "out of time" : format_change(std::exp(changes.back())),
                     commits_[base].substr(0, 10)));
  } catch (const BaseFailed&) {
    throw;
  } catch (const IsolationError&) {
    throw;
  } catch (const Stop& stop) {
    // A runner that has lost its card must not make every commit look broken.
    find_cards(suite_, Purpose::timing);
    if (candidate == commits_.size() - 1) throw;
    notes_.broken[commits_[candidate]] = stop.what();
    tell(fmt::format("stepping round commit {}, which does not build or run",
                     commits_[candidate].substr(0, 10)));
  }
  write_file(file_, format_bisect_notes(notes_));
  return place < changes.size() ? std::optional{changes.back()} : std::nullopt;
}

}  // namespace kg::gate
