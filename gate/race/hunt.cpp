#include "race/hunt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "race/search.hpp"
#include "support/progress.hpp"

namespace kg::gate {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

bool reached_a_site(const Activity& activity) {
  return std::ranges::any_of(activity.targets, [](const Target& target) { return !target.sites.empty(); });
}

bool has_a_patched_kernel(const Activity& activity) {
  return !std::ranges::all_of(activity.targets, &Target::is_a_call);
}

class Hunt {
 public:
  Hunt(const std::vector<RaceTest>& tests, const RaceTools& tools, Sites& sites, const HuntOptions& options)
      : tools_(tools), sites_(sites), options_(options) {
    searches_.reserve(tests.size());
    for (const RaceTest& test : tests) searches_.emplace_back(test, options.patches_all);
  }

  Verdict run() {
    while (!has_found_a_race()) {
      while (start_next()) {
      }
      if (running_.empty()) break;
      pause_briefly();
      const auto ended = std::ranges::find_if(running_, [](Running& each) { return each.run.is_over(); });
      if (ended != running_.end()) take(ended);
    }
    // Such a survey was a failure under delays too.
    for (Search& search : searches_) {
      const std::optional<DelayedExit>& survey = search.survey;
      if (has_found_a_race() || !search.schedules || search.diagnosis) continue;
      if (survey && survey->has_failed()) investigate(search, {}, *survey);
    }
    return conclude(searches_, sites_, options_);
  }

 private:
  struct Running {
    Running(Search& its_search, const Command& command, const RaceTools& tools, DelayedRun::Setup its_setup)
        : search(its_search), setup(std::move(its_setup)), run(command, tools, setup) {}
    Search& search;
    DelayedRun::Setup setup;
    DelayedRun run;
    Clock::time_point start = Clock::now();
  };

  [[nodiscard]] bool has_found_a_race() const {
    return std::ranges::any_of(searches_, [](const Search& search) {
      return search.diagnosis && search.diagnosis->kind == Diagnosis::Kind::race;
    });
  }

  [[nodiscard]] Seconds time_left() const { return options_.time_limit - (Clock::now() - start_); }

  // Far beyond what delays and company can add.
  [[nodiscard]] Command bounded(const Search& search) const {
    Command command = search.test->command;
    if (search.survey)
      command.limit = Seconds{60 + 10 * search.survey_seconds * static_cast<double>(options_.at_once)};
    return command;
  }

  bool start_next() {
    const auto is_alone = [](const Running& each) { return each.search.runs_alone; };
    if (running_.size() >= options_.at_once || std::ranges::any_of(running_, is_alone)) return false;
    // A test that has been surveyed gets its first delays before another is surveyed, and then all take
    // turns.
    const auto turn = [](const Search& search) {
      return search.survey ? 2 * (search.running + search.finished + search.in_vain) : 1;
    };
    Search* next = nullptr;
    for (Search& search : searches_) {
      if (search.wants_a_run() && (next == nullptr || turn(search) < turn(*next))) next = &search;
    }
    if (next == nullptr || (next->runs_alone && !running_.empty())) return false;
    const bool is_owed = !options_.is_in_a_gate && next->finished + next->running < 2;
    if (time_left() <= Seconds{0} && !is_owed) return false;

    Command command = bounded(*next);
    if (options_.is_in_a_gate) command.limit = std::min(command.limit, time_left());
    DelayedRun::Setup setup{.is_a_survey = !next->schedules, .patches_all = next->patches_all};
    if (next->schedules) setup.treatment = next->schedules->next();
    running_.emplace_back(*next, command, tools_, std::move(setup));
    ++next->running;
    progress_within(fmt::format("run {}", ++started_));
    return true;
  }

  void take(std::list<Running>::iterator ended) {
    Search& search = ended->search;
    const DelayedExit done = ended->run.finish();
    const Treatment treatment = std::move(ended->setup.treatment);
    const Seconds took = Clock::now() - ended->start;
    running_.erase(ended);
    --search.running;
    if (done.exit.timed_out) {
      if (!options_.is_in_a_gate || time_left() > Seconds{0}) ++search.hung;
    } else if (!treatment) {
      search.survey_seconds = took.count();
      take_survey(search, done);
    } else if (done.has_failed()) {
      investigate(search, *treatment, done);
    } else {
      ++(done.activity.delays == 0 ? search.in_vain : search.finished);
    }
  }

  void take_survey(Search& search, const DelayedExit& done) {
    const Activity& activity = done.activity;
    if (done.exit.code == 127 && done.exit.output.starts_with("cannot start ") && !options_.is_in_a_gate)
      throw InputError{search.test->command.arguments.front(), "it cannot be started"};
    if (done.has_failed()) {
      stop_the_others();
      if (const std::optional<std::string> failure = run_each(search, {std::nullopt}, 1).front()) {
        search.diagnosis = {.kind = Diagnosis::Kind::fails_without_delays, .output = *failure};
        return;
      }
    }
    const bool is_the_tools_fault =
        done.has_failed()
            ? !reached_a_site(activity) || !activity.refusals.empty() || !activity.problems.empty()
            : !reached_a_site(activity) && !activity.problems.empty();
    const bool has_only_other_kernels =
        !search.patches_all && !has_a_patched_kernel(activity) && !activity.unpatched.empty();
    if (has_only_other_kernels && activity.problems.empty()) {
      search.patches_all = true;
      return;
    }
    search.survey = done;
    if (is_the_tools_fault) {
      const std::set<std::string>& causes = activity.problems.empty() ? activity.refusals : activity.problems;
      search.obstacle = {
          {Why::cannot_be_patched, causes.empty() ? done.describe_failure() : *causes.begin()}};
      return;
    }
    const auto interest_in = [&](const Target& target, std::uint32_t offset) {
      if (options_.sites.empty()) return sites_.interest_in(target, offset);
      return std::ranges::count(options_.sites, sites_.name_of(target, offset)) != 0 ? Interest::usual
                                                                                     : Interest::none;
    };
    search.schedules.emplace(activity, interest_in, options_.seed, options_.effort);
  }

  void investigate(Search& search, const Schedule& failing, const DelayedExit& done) {
    stop_the_others();
    progress(search.test->name + " failed under delays; looking for the site");
    const std::size_t at_once = search.runs_alone ? 1 : options_.at_once;
    const RunEach run = [&](const auto& treatments, std::size_t most) {
      return run_each(search, treatments, most);
    };
    Diagnosis diagnosis = diagnose(failing, done.describe_failure(), search.activity(), run, at_once);
    if (diagnosis.kind == Diagnosis::Kind::fails_in_company) {
      search.runs_alone = true;
    } else {
      search.diagnosis = std::move(diagnosis);
    }
  }

  // They start again later.
  void stop_the_others() {
    for (const Running& each : running_) --each.search.running;
    running_.clear();
  }

  Failures run_each(const Search& search, const std::vector<Treatment>& treatments, std::size_t at_once) {
    Failures failures(treatments.size());
    std::map<std::size_t, DelayedRun> runs;
    for (std::size_t next = 0; next < treatments.size() || !runs.empty(); pause_briefly()) {
      for (; next < treatments.size() && runs.size() < at_once; ++next) {
        runs.try_emplace(next, bounded(search), tools_,
                         DelayedRun::Setup{.treatment = treatments[next], .patches_all = search.patches_all});
      }
      const auto ended = std::ranges::find_if(runs, [](auto& each) { return each.second.is_over(); });
      if (ended == runs.end()) continue;
      if (const DelayedExit done = ended->second.finish(); done.has_failed())
        failures[ended->first] = done.describe_failure();
      runs.erase(ended);
    }
    return failures;
  }

  const RaceTools& tools_;
  Sites& sites_;
  const HuntOptions& options_;
  std::vector<Search> searches_;
  std::list<Running> running_;
  Clock::time_point start_ = Clock::now();
  std::size_t started_ = 0;
};

}  // namespace

Verdict hunt(const std::vector<RaceTest>& tests, const RaceTools& tools, Sites& sites,
             const HuntOptions& options) {
  if (tools.obstacle.empty()) return Hunt{tests, tools, sites, options}.run();
  Verdict verdict{.tests = {{{.name = options.name, .reasons = tools.obstacle}, true}}};
  verdict.add_unchecked(options.name, {Why::races_because, tools.obstacle});
  return verdict;
}

}  // namespace kg::gate
