#include "model/verdict.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

namespace kg::gate {
namespace {

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

template <class AnyVerdict, class Visit>
void for_each_item(AnyVerdict& verdict, const Visit& visit) {
  const auto visit_all = [&](auto&... lists) { (std::ranges::for_each(lists, visit), ...); };
  visit_all(verdict.benchmarks, verdict.rules, verdict.budgets, verdict.tests, verdict.findings,
            verdict.unchecked, verdict.setups, verdict.plan);
}

// A wrong result comes before a slow one, and the sanitizer's line before the tests that it may explain.
int urgency_of(const Verdict& verdict) {
  int urgency = verdict.has(Status::error, Effect::fail) ? 1 : 0;
  for (const TestRow& test : verdict.tests) {
    if (test.effect == Effect::fail) urgency = std::max(urgency, test.is_the_sanitizers ? 3 : 2);
  }
  return urgency;
}

}  // namespace

const char* name_of(Status status) {
  constexpr std::array kNames{"error", "missing", "slower", "undecided", "skipped", "new", "faster", "ok"};
  return kNames.at(static_cast<std::size_t>(status));
}

const char* name_of(RuleStatus status) {
  constexpr std::array kNames{"missing", "broken", "undecided", "skipped", "reported", "holds"};
  return kNames.at(static_cast<std::size_t>(status));
}

const char* name_of(Outcome outcome) {
  constexpr std::array kNames{"failed", "checked", "declared skip", "unchanged", "not run"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

const char* name_of(Effect effect) {
  constexpr std::array kNames{"fail", "fail", "undecided", "pass"};
  return kNames.at(static_cast<std::size_t>(effect));
}

int exit_code(Effect effect) {
  constexpr std::array kCodes{2, 1, 3, 0};
  return kCodes.at(static_cast<std::size_t>(effect));
}

Effect effect_of(Status status) {
  if (status == Status::undecided) return Effect::undecided;
  return status < Status::undecided ? Effect::fail : Effect::pass;
}

bool Item::has(Why why) const {
  return std::ranges::find(reasons, why, &Reason::why) != reasons.end();
}

Effect Verdict::effect() const {
  Effect worst = Effect::pass;
  const auto include = [&](const auto& items) {
    for (const Item& item : items) worst = std::min(worst, item.effect);
  };
  include(benchmarks);
  include(rules);
  include(budgets);
  include(tests);
  include(findings);
  return worst;
}

bool Verdict::has(Status status, Effect effect) const {
  return std::ranges::any_of(benchmarks,
                             [&](const Row& row) { return row.status == status && row.effect == effect; });
}

std::vector<Planned> Verdict::accounts() const {
  std::vector<Planned> once;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Planned& planned : plan) {
    const auto [place, is_new] = places.try_emplace({planned.gpu, planned.name}, once.size());
    if (is_new) once.push_back(planned);
    once[place->second].outcome = std::min(once[place->second].outcome, planned.outcome);
  }
  return once;
}

std::vector<Planned> Verdict::with_outcome(Outcome outcome) const {
  std::vector<Planned> found = accounts();
  std::erase_if(found, [&](const Planned& planned) { return planned.outcome != outcome; });
  return found;
}

Outcome Verdict::outcome() const {
  if (effect() != Effect::pass) return Outcome::failed;
  if (tests.empty() && benchmarks.empty() && !with_outcome(Outcome::unchanged).empty())
    return Outcome::unchanged;
  const auto is_skipped = [](const Row& row) { return row.status == Status::skipped; };
  const bool all_skipped =
      std::ranges::all_of(tests, &TestRow::skipped) && std::ranges::all_of(benchmarks, is_skipped);
  return all_skipped && !(tests.empty() && benchmarks.empty()) ? Outcome::skipped : Outcome::checked;
}

Reasons Verdict::next_step() const {
  const Effect worst = effect();
  const auto step = std::ranges::find(steps, worst, &Step::effect);
  if (step != steps.end()) return step->reasons;
  return {worst == Effect::pass ? Why::nothing_to_do : Why::fix_what_is_listed};
}

Finding& Verdict::add_finding(Effect effect, const Reason& what, const std::optional<Reason>& step) {
  if (step) add_step(effect, *step);
  return findings.emplace_back(Item{.effect = effect, .reasons = {what}});
}

void Verdict::add_step(Effect effect, const Reason& step) {
  if (std::ranges::find(steps, effect, &Step::effect) == steps.end())
    steps.push_back({.effect = effect, .reasons = {step}});
}

std::string Verdict::gpu(const std::string& other_than) const {
  std::string found;
  for_each_item(*this, [&](const auto& item) {
    if (found.empty() && item.gpu != other_than) found = item.gpu;
  });
  return found;
}

void Verdict::rename_gpu(const std::string& from, const std::string& to) {
  for_each_item(*this, [&](auto& item) {
    if (item.gpu == from) item.gpu = to;
  });
}

void Verdict::label(const std::string& gpu, const std::string& program) {
  rename_gpu("", gpu);
  for_each_item(*this, [&](auto& item) {
    if constexpr (requires { item.program; }) {
      if (item.program.empty()) item.program = program;
    }
  });
}

void Verdict::merge(Verdict other) {
  // Keep only the advice that matches the merged part's outcome.
  const Effect outcome = other.effect();
  if (outcome == Effect::fail && urgency_of(other) > urgency_of(*this) &&
      std::ranges::count(other.steps, outcome, &Step::effect) != 0)
    std::erase_if(steps, [](const Step& step) { return step.effect == Effect::fail; });
  for (const Step& step : other.steps) {
    if (step.effect == outcome && !step.reasons.empty()) add_step(step.effect, step.reasons.front());
  }
  append(benchmarks, other.benchmarks);
  append(rules, other.rules);
  append(budgets, other.budgets);
  append(tests, other.tests);
  append(unchecked, other.unchecked);
  append(changed_kernels, other.changed_kernels);
  append(setups, other.setups);
  append(plan, other.plan);
  commits.merge(other.commits);
  runners.merge(other.runners);
  // Programs on one card often have the same thing to say.
  const auto earlier = static_cast<std::ptrdiff_t>(findings.size());
  for (const Finding& finding : other.findings) {
    const auto same = std::find_if(findings.begin(), findings.begin() + earlier, [&](const Finding& known) {
      return known.reasons == finding.reasons && known.gpu == finding.gpu && known.effect == finding.effect;
    });
    if (same == findings.begin() + earlier) {
      findings.push_back(finding);
    } else if (same->program != finding.program) {
      same->program.clear();
    }
  }
}

}  // namespace kg::gate
