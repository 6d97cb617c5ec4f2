#include "measure/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/units.hpp"
#include "support/progress.hpp"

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

void copy_benchmarks(const std::vector<Run>& from, const std::set<std::string>& names, std::vector<Run>& to) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    to.at(i).environment = from[i].environment;
    for (const auto& [name, measured] : from[i].benchmarks) {
      if (names.contains(name)) to[i].benchmarks[name] = measured;
    }
  }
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
    add_arm(request.reference, request.scope, request.reference == Reference::base ? subject_.base : nullptr);
    return;
  }
  std::map<std::string, std::set<std::string>> by_commit;
  for (const std::string& name : request.scope) by_commit[recorded_commit(name)].insert(name);
  try {
    for (const auto& [commit, names] : by_commit)
      add_arm(request.reference, names, &build_of(commit, sample.notices));
  } catch (const std::runtime_error& error) {
    throw BaseFailed{error.what()};
  }
}

void Experiment::add_arm(Reference reference, const std::set<std::string>& scope, const Suite* other_build) {
  const Program& program = subject_.part.program;
  const Selection selection =
      scope.empty() ? subject_.selection : Selection{.patterns = {scope.begin(), scope.end()}};
  const Program* other = other_build == nullptr ? nullptr : other_build->find_program(program.name);
  const std::optional<Subset> others_subset =
      other == nullptr ? std::nullopt : on_the_base([&] { return subset_for(*other, selection); });
  const Subset subset =
      scope.empty() ? subject_.part.subset : subset_for(program, selection).value_or(subject_.part.subset);

  const Suite& build = subject_.changed == nullptr ? bench_.suite() : *subject_.changed;
  Sampler sampler{
      {others_subset.value_or(Subset{}), subset}, subject_.stored.baseline, policy_, conditions_.gpu};
  Arm& arm = arms_[reference].emplace_back(bench_.source(build, program, other_build), std::move(sampler));
  arm.scope = scope;
  if (!others_subset) return;
  arm.others_sources = other_build->source_dir;
  ProgramSource& others = arm.other.emplace(on_the_base([&] { return bench_.source(*other_build, *other); }));
  // The base's pytest program may have only tests.
  if (const Survey* survey = others.placement().survey.get();
      survey != nullptr && survey->benchmarks.empty()) {
    if (!survey->has_passed()) throw BaseFailed{"In the base build, pytest " + survey->ending};
    arm.other.reset();
    return;
  }
  arm.others_traces.emplace(others);
  const auto tolerance_of = [this](const std::string& name) {
    return conditions_.tolerance.value_or(policy_.limits(name, conditions_.gpu).tolerance_in_pairs());
  };
  arm.pairs.emplace(others, arm.own, tolerance_of, bench_.card().exclusive);
}

const Experiment::Arm& Experiment::arm_for(Reference reference, const std::string& name) const {
  const std::list<Arm>& arms = arms_.at(reference);
  const auto arm = std::ranges::find_if(arms, [&](const Arm& each) { return each.scope.contains(name); });
  return arm == arms.end() ? arms.front() : *arm;
}

std::string Experiment::recorded_commit(const std::string& name) const {
  const std::optional<Baseline>& baseline = subject_.stored.baseline;
  if (!baseline) return "";
  const auto entry = baseline->benchmarks.find(name);
  return value_of(
      entry == baseline->benchmarks.end() ? baseline->environment : baseline->environment_of(entry->second),
      "commit");
}

const Suite& Experiment::build_of(const std::string& recorded, Reasons& notices) {
  bases_.prepare(subject_.part.program, commit_of(bench_.suite(), subject_.stored.path, recorded, notices));
  return bases_.of(subject_.part.program);
}

void Experiment::add_run(const Request& request, Sample& sample) {
  bench_.give_way();
  progress_within(fmt::format("run {} of {}", sample.runs.size() + 1, request.runs));
  std::list<Arm>& arms = arms_.at(request.reference);
  if (arms.size() == 1) {
    run(arms.front(), request, sample);
    return;
  }
  add_pair(sample, {});
  for (Arm& arm : arms) {
    Request share = request;
    std::erase_if(share.names, [&](const std::string& name) { return !arm.scope.contains(name); });
    if (request.names.empty() || !share.names.empty()) run(arm, share, arm.sample);
    copy_benchmarks(arm.sample.runs, arm.scope, sample.runs);
    copy_benchmarks(arm.sample.partners, arm.scope, sample.partners);
  }
}

void Experiment::dismiss() {
  for (auto& [reference, arms] : arms_) {
    for (Arm& arm : arms) {
      if (arm.pairs) arm.pairs->dismiss();
    }
  }
}

OtherUsers Experiment::other_users() {
  dismiss();  // ours would count too
  return bench_.other_users();
}

void Experiment::run(Arm& arm, const Request& request, Sample& sample) {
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
  if (const std::optional<Why> obstacle = arm.pairs->obstacle(); obstacle && !had_an_obstacle)
    sample.notices.emplace_back(Why::not_in_slices, arm.own.program().name, Reasons{*obstacle});
}

Experiment::Counterpart Experiment::counterpart(Reference reference, const std::string& name) {
  if (reference != Reference::baseline) {
    const Arm& arm = arm_for(reference, name);
    return {arm.other ? &*arm.other : nullptr, arm.others_sources, arm.pairs && !arm.pairs->obstacle()};
  }
  Reasons unused;
  const Suite& build = build_of(recorded_commit(name), unused);
  const Program* program = build.find_program(subject_.part.program.name);
  return {program == nullptr ? nullptr : &recorded_.emplace(bench_.source(build, *program)),
          build.source_dir};
}

}  // namespace kg::gate
