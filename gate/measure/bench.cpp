#include "measure/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "builds/isolation.hpp"
#include "measure/cards/spread.hpp"
#include "measure/sources/programs.hpp"
#include "measure/sources/pytest.hpp"
#include "measure/sources/untimed_traces.hpp"
#include "measure/tests/survey.hpp"
#include "model/units.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

std::vector<Card> cards_to_time(const Suite& suite, const std::vector<Part>& parts) {
  std::vector<Card> cards = find_cards(suite, Purpose::timing);
  if (is_spread()) return allotted_cards(cards);
  std::size_t most = 1;
  for (const Program& program : suite.programs) {
    const auto is_its = [&](const Part& part) { return part.program.name == program.name; };
    if (parts.empty() || std::ranges::any_of(parts, is_its)) most = std::max(most, program.gpus);
  }
  cards.resize(std::min(most, cards.size()));
  return cards;
}

}  // namespace

Environment environment_of(const Card& card, const Suite& suite) {
  Environment environment = card.identity;
  if (!suite.toolkit_version.empty()) environment["toolkit_version"] = suite.toolkit_version;
  if (!suite.compiler_flags.empty()) environment["compiler_flags"] = suite.compiler_flags;
  return environment;
}

Bench::Bench(const Suite& suite, const std::vector<Part>& parts)
    : suite_(suite), locked_(cards_to_time(suite, parts), GpuLock::Use::alone) {
  if (is_spread()) company_.emplace(RunFiles{suite}.spread());
}

OtherUsers Bench::other_users() const {
  OtherUsers users;
  for (const Card& each : locked_.cards()) {
    if (users.as_reasons().empty()) users = other_users_of(each);
  }
  return users;
}

ProgramSource Bench::source(const Suite& suite, const Program& program, const Suite* beside) {
  if (program.gpus > locked_.cards().size()) {
    throw Stop{Effect::undecided,
               fmt::format("{} needs {} cards of one model, and this runner has {}.", program.name,
                           program.gpus, locked_.cards().size()),
               "Use a runner with that many, or add the program only in the presets that have them."};
  }
  Environment environment = environment_of(card(), suite);
  environment["commit"] = describe_commit(suite);
  Placement placement{
      .variables = locked_.variables(program.gpus),
      .environment = environment,
      .doctor_command = command_line(suite_, "doctor"),
      .keep_result = [this, name = program.name](const std::string& bytes) { keep_result(name, bytes); }};
  if (suite.build_dir != suite_.build_dir) {
    placement.guard = Guard::of_base(isolation_from(suite), program.name);
  } else if (beside != nullptr && beside->build_dir != suite_.build_dir) {
    placement.guard = Guard::of_change(isolation_from(*beside), program.name);
  }
  if (company_) placement.guard.company = &*company_;
  // If its first process gives none, no earlier command's results may stand in.
  if (runs_made_.try_emplace(program.name, 0).second) std::filesystem::remove_all(results_of(program.name));
  if (program.harness != Harness::pytest && program.harness != Harness::own) return {program, placement};
  const Program in_python = pytest::prepared(program, suite, beside);
  if (program.harness == Harness::own) return {in_python, placement};

  // The base's comes first, because the change takes its autotuners' times for the kernels that both have.
  if (beside != nullptr) find_survey(*beside, program.name);
  const auto [known, is_new] = surveys_.try_emplace({suite.build_dir, program.name});
  if (is_new) {
    known->second = std::async(std::launch::deferred, take_survey, in_python, placement, std::cref(suite),
                               std::cref(suite_));
  }
  placement.survey = std::make_shared<const Survey>(known->second.get());
  return {in_python, placement};
}

std::shared_ptr<const Survey> Bench::find_survey(const Suite& other, const std::string& name) {
  const Program* program = other.find_program(name);
  try {
    return program == nullptr ? nullptr : source(other, *program).placement().survey;
  } catch (const IsolationError&) {
    throw;
  } catch (const Stop&) {
    return nullptr;  // it is told when the two are paired
  }
}

const Isolation& Bench::isolation_from(const Suite& other) {
  if (!isolations_.contains(other.build_dir)) {
    const Workspace own{suite_};
    const Folders theirs{other};
    set_isolation(other, isolation_between(own, theirs, differing_sources(own, theirs)));
  }
  return isolations_.at(other.build_dir);
}

std::vector<std::vector<Run>> Bench::run_in_rounds(const std::vector<Part>& parts, std::size_t rounds,
                                                   const Enough& has_enough) {
  constexpr std::size_t kMostRounds = 60;
  constexpr std::size_t kRoundsPerLook = 5;
  const Conditions terms = conditions({});
  struct Going {
    Going(ProgramSource program, Policy its_policy)
        : source(std::move(program)), policy(std::move(its_policy)) {}
    ProgramSource source;
    Policy policy;
    UntimedTraces traces{source};
  };
  std::map<std::size_t, Going> sources;  // of the parts that go on
  for (std::size_t i = 0; i < parts.size(); ++i) {
    ProgramSource made = source(suite_, parts[i].program);
    if (const Survey* survey = made.placement().survey.get()) {
      if (!survey->has_passed())
        throw failure_of(made.program(), "has tests that fail. pytest " + survey->ending);
      if (survey->benchmarks.empty()) continue;
    }
    sources.try_emplace(i, std::move(made), read_policy_in(parts[i].program.baselines));
  }
  std::vector<std::vector<Run>> runs(parts.size());
  std::vector<double> seconds(parts.size());
  for (std::size_t round = 1; !sources.empty(); ++round) {
    progress(round <= rounds ? fmt::format("measuring, round {} of {}", round, rounds)
                             : fmt::format("measuring, round {}, for the noise in {}", round,
                                           count_of(sources.size(), "program")));
    for (auto& [i, going] : sources) {
      const double start = seconds_now();
      going.traces.complete(runs[i].emplace_back(going.source.measure(parts[i].subset)), going.policy,
                            terms.gpu);
      seconds[i] += seconds_now() - start;
    }
    if (round < rounds) continue;
    std::erase_if(sources, [&](const auto& item) {
      const std::size_t i = item.first;
      return !has_enough || round >= kMostRounds || seconds[i] >= terms.time_limit_s ||
             ((round - rounds) % kRoundsPerLook == 0 && has_enough(i, runs[i]));
    });
  }
  return runs;
}

Conditions Bench::conditions(const Selection& selection) const {
  const std::size_t stored = count_stored_benchmarks(suite_, environment());
  Conditions conditions{.today = today(),
                        .gpu = gpu_key(card().identity),
                        .suite_size = stored,
                        .card_has_baselines = stored != 0,
                        .card_was_shared = card().processes.value_or(0) != 0,
                        .time_limit_s = seconds_setting("KERNELGATE_BUDGET_SECONDS", "120").count(),
                        .record_command = update_line(suite_),
                        .attribute_command = command_line(suite_, "attribute")};
  if (!selection.patterns.empty()) {
    conditions.selected = [selection](const std::string& name) { return selection.includes(name); };
  }
  return conditions;
}

void Bench::keep_result(const std::string& program, const std::string& bytes) {
  write_file(results_of(program) / fmt::format("run-{}.json", ++runs_made_[program]), bytes);
}

}  // namespace kg::gate
