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
    std::istringstream{is_shared ? bytes_if_present(file_) : ""} >> spent_s_ >> trace_s_ >> worst_ratio_;
  }

  [[nodiscard]] bool is_zero() const { return limit_s_ == 0; }
  // The worst row is looked into whatever that takes.
  [[nodiscard]] bool is_the_worst(const Row& row) const { return row.ratio > worst_ratio_ * kClearlyWorse; }
  [[nodiscard]] bool has_time_for_a_trace() const { return spent_s_ + trace_s_ <= limit_s_; }
  // The two sides' profiles take a little longer than their traces would, one after the other.
  [[nodiscard]] bool has_time_for_counters() const {
    return spent_s_ + seconds_now() - start_ + 1.3 * both_traces_s_ <= limit_s_;
  }
  void note_the_end_of(const Pair<TracedCall>& traces) {
    trace_s_ = seconds_now() - start_;
    both_traces_s_ = traces.base.seconds + traces.changed.seconds;
  }
  void begin() { start_ = seconds_now(); }
  void end(const Row& row) {
    spent_s_ += seconds_now() - start_;
    worst_ratio_ = std::max(worst_ratio_, row.ratio.value_or(1));
    if (!file_.empty()) write_file(file_, fmt::format("{} {} {}", spent_s_, trace_s_, worst_ratio_));
  }

 private:
  static constexpr double kClearlyWorse = 1.02;
  std::filesystem::path file_;
  double limit_s_ = seconds_setting("KERNELGATE_EXPLAIN_SECONDS", "15").count();
  double spent_s_ = 0;
  double trace_s_ = 0;
  double both_traces_s_ = 0;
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
    if (!timed) return;
    if (!is_alone && !can_trace_one_call(own.program(), timed->changed)) {
      row.add(Why::cannot_tell_whose_kernels);
      return;
    }
    progress(fmt::format("{}: finding out why {} is slower", own.program().name, printable(row.name)));
    const Experiment::Counterpart other = experiment_.counterpart(row.reference, row.name);
    if (other.source == nullptr) return;
    limit_.begin();
    const Pair<TracedCall> calls =
        trace_for_the_cause({other.source, &own}, row.name, timed->changed, other.fits_beside_ours);
    const TracedCall& changed = calls.changed;
    const TracedCall& base = calls.base;
    require_complete(changed, "");
    require_complete(base, "in the other build, ");
    limit_.note_the_end_of(calls);

    // The times of a traced program are known better from the runs that judged it.
    const bool is_traced = timed->changed.identity.is_traced();
    const Pair<Measured> work = is_traced ? *timed : Pair<Measured>{base.measured, changed.measured};
    const bool is_exact = is_traced || !timed->changed.source.empty();
    const Loss loss =
        share_out(row, timed->changed.identity.mode, work, is_exact ? Known::one_call : Known::whole_program);
    row.causes = compare_work(work.base, work.changed, !loss.explanation.shares.empty());
    row.explanation = loss.explanation;
    if (loss.suspect && base.measured.launch_of.contains(loss.suspect->base.name) &&
        changed.measured.launch_of.contains(loss.suspect->changed.name)) {
      row.explanation = look_inside(row, loss, {{base, loss.suspect->base}, {changed, loss.suspect->changed}},
                                    other.source_dir);
    }
    limit_.end(row);
  }

  [[nodiscard]] const Reasons& notices() const { return notices_; }

 private:
  static void require_complete(const TracedCall& call, const char* side) {
    if (call.measured.status == RunStatus::unmeasured) throw InputError{side + call.measured.message};
  }

  Explanation look_inside(Row& row, const Loss& loss, const Pair<TracedKernel>& kernels,
                          const std::filesystem::path& others_sources) {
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
    if (!limit_.has_time_for_counters() && (!explanation.cause.empty() || !limit_.is_the_worst(row))) {
      if (explanation.cause.empty()) row.add(Why::no_time_for_counters);
      return explanation;
    }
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

// The worst first. Benchmarks whose names start alike tend to share a cause, so the worst of each such family
// comes before the others.
std::vector<Row*> rows_to_explain(Verdict& verdict) {
  std::vector<Row*> rows;
  for (Row& row : verdict.benchmarks) {
    if (row.status == Status::slower && row.effect != Effect::pass) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater{}, &Row::ratio);
  std::map<std::string, std::size_t> counts;
  std::map<const Row*, std::size_t> turns;
  for (const Row* row : rows) turns[row] = counts[row->name.substr(0, row->name.find_first_of("/["))]++;
  std::ranges::stable_sort(rows, {}, [&](const Row* row) { return turns.at(row); });
  return rows;
}

}  // namespace

Verdict investigate(Verdict verdict, const Evidence& evidence, Experiment& experiment, const Bench& bench) {
  const std::vector<Row*> rows = rows_to_explain(verdict);
  if (rows.empty()) return verdict;
  const bool is_alone = std::ranges::count(verdict.benchmarks, Status::slower, &Row::status) == 1;
  Reasons notices;
  try {
    TimeLimit limit{bench.suite(), evidence.conditions.is_under_ctest};
    if (limit.is_zero()) return verdict;
    experiment.dismiss();
    Investigation investigation{evidence, experiment, bench, limit};
    for (Row* row : rows) {
      if (limit.is_the_worst(*row) || limit.has_time_for_a_trace()) {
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
