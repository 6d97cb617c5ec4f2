#include "measure/tests/sanitize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <list>
#include <thread>

#include "measure/tests/test_run.hpp"
#include "model/units.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kLargestShare = 0.6;

struct Job {
  const SanitizedTest* test;
  TestRequest request;

  // "streams.racecheck", which is the nightly test that covers it.
  [[nodiscard]] std::string group() const { return test->group + '.' + request.tool; }
  [[nodiscard]] std::string name() const { return test->test.empty() ? group() : group() + ' ' + test->test; }
};

class Queue {
 public:
  Queue(const std::vector<SanitizedTest>& tests, const std::string& sanitizer, const Card& card,
        std::chrono::duration<double> time_limit)
      : cards_({card}, GpuLock::Use::shared),
        most_at_once_(processes_at_once(card)),
        time_limit_(time_limit) {
    for (const SanitizedTest& test : tests) {
      for (const std::string tool : {"racecheck", "memcheck"}) {
        if (tool == "racecheck" && test.says("MemcheckOnly")) {
          verdict_.add_unchecked(test.name(), Why::left_out_of_racecheck);
          continue;
        }
        waiting_.push_back({&test,
                            {.program = test.program,
                             .filter = test.filter,
                             .tool = tool,
                             .sanitizer = sanitizer,
                             .command = test.command}});
      }
    }
  }

  Verdict run(const std::string& name) {
    while (!waiting_.empty() || !running_.empty()) {
      while (running_.size() < most_at_once_ && start_next()) {
      }
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
      for (auto each = running_.begin(); each != running_.end();) {
        const bool is_over = each->run.is_over();
        if (is_over) judge(each->job, each->run.finish());
        each = is_over ? running_.erase(each) : std::next(each);
      }
    }
    if (verdict_.tests.empty()) {
      verdict_.tests.push_back(
          {{.name = name, .reasons = clean_ == 0 ? Reasons{obstacle_} : Reasons{}}, clean_ == 0});
    }
    if (clean_ != 0) verdict_.add_finding(Effect::pass, {Why::sanitizer_was_clean, count_of(clean_, "run")});
    return verdict_;
  }

 private:
  struct Running {
    Running(Job started, const LockedCards& cards) : job(std::move(started)), run(job.request, cards) {}
    Job job;
    TestRun run;
  };

  bool start_next() {
    // Two copies of a project's own test may get in each other's way.
    const auto next = std::ranges::find_if(waiting_, [&](const Job& job) {
      return job.test->command.empty() ||
             std::ranges::none_of(running_, [&](const Running& other) { return other.job.test == job.test; });
    });
    if (next == waiting_.end()) return false;
    Job job = std::move(*next);
    waiting_.erase(next);
    if (failed_.contains(job.group())) return true;
    // No one case may take it all.
    job.request.timeout_s = std::min<std::chrono::duration<double>>(time_limit_ - (Clock::now() - start_),
                                                                    kLargestShare * time_limit_)
                                .count();
    if (job.request.timeout_s > 0) {
      running_.emplace_back(std::move(job), cards_);
    } else {
      leave(job, {Why::sanitizer_left_for_the_night, time_limit_.count()});
    }
    return true;
  }

  void leave(const Job& job, const Reason& reason) {
    verdict_.add_unchecked(job.test->name(), reason);
    if (const int faults = job.request.attempt - 1; faults > 0) {
      verdict_.add_finding(Effect::pass, {Why::unreported_faults_unsettled, job.name(), faults,
                                          count_of(static_cast<std::size_t>(faults), "attempt")});
    }
  }

  // Why the run says nothing about the project's kernels.
  std::optional<Reason> excuse_for(const Job& job, const TestProcess& process) {
    if (process.output.find("========= Error: Device not supported") != std::string::npos) {
      obstacle_ = Why::sanitizer_lacks_the_card;
      return Reason{Why::sanitizer_because, Reasons{obstacle_}};
    }
    const bool found_errors = sanitizer_found_errors(process);
    if (process.timed_out && !found_errors)
      return Reason{Why::sanitizer_left_for_the_night, time_limit_.count()};
    if (process.is_googletest) return std::nullopt;
    // Its own CTest test tells if it fails by itself.
    if (!found_errors && process.exit_code != 0)
      return Reason{Why::fails_under_the_sanitizer, process.sanitizer};
    if (!found_errors && process.output.find(" SUMMARY: ") == std::string::npos)
      return Reason{Why::sanitizer_saw_no_cuda, process.sanitizer};
    // cuBLAS and its like have hazards by design.
    if (found_errors && process.sanitizer == "racecheck" && judge_test(job.name(), process).place.empty())
      return Why::hazard_in_a_library;
    return std::nullopt;
  }

  void judge(const Job& job, const TestProcess& process) {
    if (needs_another_attempt(process)) {
      ++waiting_.emplace_back(job).request.attempt;
      return;
    }
    if (const std::optional<Reason> excuse = excuse_for(job, process)) {
      leave(job, *excuse);
      return;
    }
    TestRow row = judge_test(job.name(), process);
    note_earlier_attempts(verdict_, row, process);
    if (row.effect == Effect::pass) {
      clean_ += row.skipped ? 0 : 1;
    } else if (failed_.insert(job.group()).second) {
      verdict_.tests.push_back(std::move(row));
      verdict_.add_step(Effect::fail,
                        {Why::rerun_under_the_sanitizer, job.request.tool, shell_line(job.test->words())});
    }
  }

  std::deque<Job> waiting_;
  LockedCards cards_;
  std::size_t most_at_once_;
  std::chrono::duration<double> time_limit_;
  Clock::time_point start_ = Clock::now();
  std::list<Running> running_;
  std::set<std::string> failed_;
  std::size_t clean_ = 0;
  Why obstacle_ = Why::no_case_ended_in_time;
  Verdict verdict_;
};

}  // namespace

Verdict sanitize(const Suite& suite, const std::vector<SanitizedTest>& tests, const Card& card,
                 const std::string& name, std::chrono::duration<double> time_limit) {
  const std::string sanitizer = find_sanitizer(suite);
  if (!sanitizer.empty()) return Queue{tests, sanitizer, card, time_limit}.run(name);
  Verdict verdict{.tests = {{{.name = name, .reasons = {Why::sanitizer_not_installed}}, true}}};
  verdict.add_unchecked(name, {Why::sanitizer_because, Reasons{Why::sanitizer_not_installed}});
  return verdict;
}

std::size_t processes_at_once(const Card& card) {
  return card.exclusive ? 1 : std::clamp(core_count() / 2, 1U, 8U);
}

}  // namespace kg::gate
