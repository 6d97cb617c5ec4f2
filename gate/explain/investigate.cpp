#include "explain/investigate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "explain/causes.hpp"
#include "explain/explain.hpp"
#include "explain/shares.hpp"
#include "explain/suspect.hpp"
#include "explain/tools.hpp"
#include "model/units.hpp"
#include "store/verdicts.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// The programs of one CTest run are judged in processes of their own, and share the limit through a file.
class TimeLimit {
 public:
  TimeLimit(const Suite& suite, bool is_shared) {
    if (is_shared) file_ = RunFiles{suite}.explaining();
    std::istringstream{is_shared ? bytes_if_present(file_) : ""} >> spent_s_ >> longest_s_ >> worst_ratio_;
  }

  [[nodiscard]] bool is_zero() const { return limit_s_ == 0; }
  // The worst row is always looked into.
  [[nodiscard]] bool allows(const Row& row) const {
    return row.ratio > worst_ratio_ * kClearlyWorse || spent_s_ + longest_s_ <= limit_s_;
  }
  [[nodiscard]] bool has_time_for(double seconds) const {
    return spent_s_ + seconds_now() - start_ + seconds <= limit_s_;
  }
  void begin() { start_ = seconds_now(); }
  void end(const Row& row) {
    spent_s_ += seconds_now() - start_;
    longest_s_ = std::max(longest_s_, seconds_now() - start_);
    worst_ratio_ = std::max(worst_ratio_, row.ratio.value_or(1));
    if (!file_.empty()) write_file(file_, fmt::format("{} {} {}", spent_s_, longest_s_, worst_ratio_));
  }

 private:
  static constexpr double kClearlyWorse = 1.02;
  std::filesystem::path file_;
  double limit_s_ = seconds_setting("KERNELGATE_EXPLAIN_SECONDS", "15").count();
  double spent_s_ = 0;
  double longest_s_ = 0;
  double worst_ratio_ = 0;
  double start_ = 0;
};

class Investigation {
 public:
  Investigation(const Evidence& evidence, Experiment& experiment, const Bench& bench, TimeLimit& limit)
      : evidence_(evidence), experiment_(experiment), bench_(bench), limit_(limit) {}

  // `is_alone` says that the program has no other row that is slower.
  void look_into(Row& row, bool is_alone) {
    const std::optional<Pair<Measured>> timed = sides_of(row.name, row.reference, evidence_);
    const ProgramSource& own = experiment_.own(row.reference, row.name);
    // Such a command's trace does not say which benchmark a kernel belongs to.
    if (!timed || (!is_alone && !can_trace_one_call(own.program(), timed->changed))) return;
    progress(fmt::format("{}: finding out why {} is slower", own.program().name, printable(row.name)));
    const Experiment::Counterpart other = experiment_.counterpart(row.reference, row.name);
    if (other.source == nullptr) return;
    limit_.begin();
    const double start = seconds_now();
    const TracedCall changed = trace(own, row.name, timed->changed, "");
    const TracedCall base = trace(*other.source, row.name, timed->changed, "in the other build, ");
    const double trace_s = seconds_now() - start;

    // The times of a traced program are known better from the runs that judged it.
    const bool is_traced = timed->changed.identity.is_traced();
    const Pair<Measured> work = is_traced ? *timed : Pair<Measured>{base.measured, changed.measured};
    const bool is_exact = is_traced || !timed->changed.source.empty();
    const Loss loss = share_out(row, timed->changed.identity.mode, work,
                                is_exact ? Coverage::one_call : Coverage::whole_program);
    row.causes = compare_work(work.base, work.changed, !loss.explanation.shares.empty());
    row.explanation = loss.explanation;
    if (loss.suspect && base.measured.launch_of.contains(loss.suspect->base.name) &&
        changed.measured.launch_of.contains(loss.suspect->changed.name)) {
      row.explanation = look_inside(loss, {{base, loss.suspect->base}, {changed, loss.suspect->changed}},
                                    other.source_dir, trace_s);
    }
    limit_.end(row);
  }

  [[nodiscard]] const Reasons& notices() const { return notices_; }

 private:
  static TracedCall trace(const ProgramSource& source, const std::string& name, const Measured& timed,
                          const char* side) {
    TracedCall call = trace_for_the_cause(source, name, timed);
    if (call.measured.status == RunStatus::unmeasured) throw InputError{side + call.measured.message};
    return call;
  }

  Explanation look_inside(const Loss& loss, const Pair<TracedKernel>& kernels,
                          const std::filesystem::path& others_sources, double trace_s) {
    Suspect suspect = suspect_of(loss, bench_.environment());
    const std::optional<Pair<Disassembly>> listings = tools_.disassemble(kernels);
    if (!listings) return explained(loss, suspect);
    const Pair<std::vector<Line>> lines =
        lines_behind(*listings, {others_sources, bench_.suite().source_dir});
    const auto weigh = [&](KernelSide& side, const Disassembly& listing, const std::vector<Line>& its_lines) {
      side.code = Code{listing, its_lines, side.profile ? &*side.profile : nullptr, suspect.capability};
    };
    const auto explain_with_code = [&] {
      weigh(suspect.before, listings->base, lines.base);
      weigh(suspect.after, listings->changed, lines.changed);
      return explained(loss, suspect);
    };
    Explanation explanation = explain_with_code();
    if (!explanation.cause.empty() && !limit_.has_time_for(trace_s)) return explanation;
    const std::optional<Pair<Profile>> profiles = tools_.profile(kernels, !bench_.card().exclusive);
    if (!profiles) return explanation;
    suspect.before.profile = profiles->base;
    suspect.after.profile = profiles->changed;
    return explain_with_code();
  }

  const Evidence& evidence_;
  Experiment& experiment_;
  const Bench& bench_;
  TimeLimit& limit_;
  Reasons notices_;
  ToolkitTools tools_{bench_.suite(), notices_};
};

}  // namespace

Verdict investigate(Verdict verdict, const Evidence& evidence, Experiment& experiment, const Bench& bench) {
  std::vector<Row*> rows;
  for (Row& row : verdict.benchmarks) {
    if (row.status == Status::slower && row.effect != Effect::pass) rows.push_back(&row);
  }
  if (rows.empty()) return verdict;
  std::ranges::stable_sort(rows, std::greater{}, &Row::ratio);
  const bool is_alone = std::ranges::count(verdict.benchmarks, Status::slower, &Row::status) == 1;
  Reasons notices;
  try {
    TimeLimit limit{bench.suite(), evidence.conditions.is_under_ctest};
    if (limit.is_zero()) return verdict;
    experiment.dismiss();
    Investigation investigation{evidence, experiment, bench, limit};
    for (Row* row : rows) {
      if (limit.allows(*row)) {
        investigation.look_into(*row, is_alone);
        notices = investigation.notices();
      } else if (!row->explanation) {
        row->add(Why::no_time_to_explain);
      }
    }
  } catch (const std::runtime_error& error) {
    // A cause is a help, and the verdict stands without it.
    notices.emplace_back(Why::could_not_trace_the_cause, evidence.conditions.program, error.what());
  }
  for (const Reason& notice : notices) verdict.add_finding(Effect::pass, notice);
  return verdict;
}

}  // namespace kg::gate
