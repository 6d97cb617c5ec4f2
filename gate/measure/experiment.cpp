#include "measure/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

// In slices both sides are alive, and each opens its own files. If that was more than the other's program,
// one process alone shows whether this side opens any of them.
void check_alone(ProgramSource& source, const Subset& subset, const std::set<std::filesystem::path>& opened,
                 const Program& other) {
  const auto is_the_others = [&](const std::filesystem::path& file) {
    std::error_code absent;
    return std::filesystem::equivalent(file, other.command.front(), absent) &&
           other.command.front() != source.program().command.front();
  };
  if (!source.has_run_alone(subset) && !std::ranges::all_of(opened, is_the_others)) source.measure(subset);
}

void announce(const std::string& program, const Request& request, const Sample& sample) {
  if (sample.runs.empty()) {
    const bool is_old_commit = request.reference == Reference::baselines_commit;
    progress(is_old_commit ? fmt::format("{}: pairing {} with the baseline's commit", program,
                                         count_of(request.scope.size(), "benchmark"))
                           : program + ": measuring");
  } else if (!request.names.empty()) {
    progress(fmt::format("{}: measuring {} again, up to {} times in all", program,
                         count_of(request.names.size(), "benchmark"), request.runs));
  }
}

}  // namespace

void Experiment::prepare(const Request& request, Sample& sample) {
  announce(subject_.part.program.name, request, sample);
  if (arms_.contains(request.reference)) return;
  if (request.reference != Reference::baselines_commit) {
    add_arm(request, request.reference == Reference::base ? subject_.base : nullptr);
    return;
  }
  try {
    add_arm(request, &baselines_build(sample.notices));
  } catch (const std::runtime_error& error) {
    throw BaseFailed{error.what()};
  }
}

void Experiment::add_arm(const Request& request, const Suite* other_build) {
  const Program& program = subject_.part.program;
  const Selection selection = request.scope.empty()
                                  ? subject_.selection
                                  : Selection{.patterns = {request.scope.begin(), request.scope.end()}};
  const Program* other = other_build == nullptr ? nullptr : other_build->find_program(program.name);
  const std::optional<Subset> others_subset =
      other == nullptr ? std::nullopt : on_the_base([&] { return subset_for(*other, selection); });
  const Subset subset = request.scope.empty() ? subject_.part.subset
                                              : subset_for(program, selection).value_or(subject_.part.subset);

  const Suite& build = subject_.changed == nullptr ? bench_.suite() : *subject_.changed;
  Sampler sampler{
      {others_subset.value_or(Subset{}), subset}, subject_.stored.baseline, policy_, conditions_.gpu};
  Arm& arm =
      arms_.try_emplace(request.reference, bench_.source(build, program, other_build), std::move(sampler))
          .first->second;
  if (!others_subset) return;
  ProgramSource& others = arm.other.emplace(bench_.source(*other_build, *other));
  arm.others_traces.emplace(others);
  const auto tolerance_of = [this](const std::string& name) {
    return conditions_.tolerance.value_or(policy_.limits(name, conditions_.gpu).tolerance_in_pairs());
  };
  arm.pairs.emplace(others, arm.own, tolerance_of, bench_.card().exclusive);
}

const Suite& Experiment::baselines_build(Reasons& notices) {
  const std::string commit = commit_of(bench_.suite(), subject_.stored, notices);
  // The file's last commit stands in for its own only if the times are those that were committed then.
  if (!notices.empty() && has_uncommitted_changes(subject_.stored.path))
    throw InputError{shown_path(subject_.stored.path),
                     "it was recorded from changes that are in no commit yet"};
  bases_.prepare(subject_.part.program, commit);
  return bases_.of(subject_.part.program);
}

void Experiment::add_run(const Request& request, Sample& sample) {
  Arm& arm = arms_.at(request.reference);
  if (arm.pairs) {
    try {
      add_pair_of(arm, request, sample);
    } catch (const IsolationError& error) {
      // The baseline's commit is a second opinion, and the baseline's own still stands.
      if (request.reference == Reference::baselines_commit) throw BaseFailed{error.what()};
      throw;
    }
  } else {
    sample.runs.push_back(arm.sampler.measure(arm.own, request.names, sample));
    if (request.reference != Reference::baseline) sample.partners.emplace_back();
  }
  arm.own_traces.complete(sample.runs.back(), policy_, conditions_.gpu, request.to_recount);
}

void Experiment::add_pair_of(Arm& arm, const Request& request, Sample& sample) {
  if (!arm.pairs || !arm.other || !arm.others_traces) return;
  Watch of_other = arm.other->placement().guard.watch();
  Watch of_own = arm.own.placement().guard.watch();
  const bool had_an_obstacle = !sample.runs.empty() && arm.pairs->obstacle();
  arm.pairs->add_run(request, sample, arm.sampler);
  on_the_base(
      [&] { check_alone(*arm.other, arm.sampler.subsets().base, of_other.opened(), arm.own.program()); });
  check_alone(arm.own, arm.sampler.subsets().changed, of_own.opened(), arm.other->program());
  arm.others_traces->complete(sample.partners.back(), policy_, conditions_.gpu, request.to_recount);
  // A traced program has no other way.
  if (const std::optional<Why>& obstacle = arm.pairs->obstacle();
      obstacle && !had_an_obstacle && !arm.own.program().trace)
    sample.notices.emplace_back(Why::not_in_slices, arm.own.program().name, Reasons{*obstacle});
}

const ProgramSource* Experiment::counterpart(Reference reference) {
  if (reference != Reference::baseline) {
    const std::optional<ProgramSource>& other = arms_.at(reference).other;
    return other ? &*other : nullptr;
  }
  if (recorded_) return &*recorded_;
  Reasons unused;
  const Suite& build = baselines_build(unused);
  const Program* program = build.find_program(subject_.part.program.name);
  return program == nullptr ? nullptr : &recorded_.emplace(bench_.source(build, *program));
}

}  // namespace kg::gate
