#include "model/verdict.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace kg::gate {
namespace {

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

const char* name_of(Status status) {
  constexpr std::array kNames{"error", "missing", "slower", "undecided", "skipped", "new", "faster", "ok"};
  return kNames.at(static_cast<std::size_t>(status));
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

void Item::add_note(const std::string& text) {
  if (!text.empty()) note += (note.empty() ? "" : "; ") + text;
}

Effect Verdict::effect() const {
  Effect worst = Effect::pass;
  const auto include = [&](const auto& items) {
    for (const Item& item : items) worst = std::min(worst, item.effect);
  };
  include(benchmarks);
  include(rules);
  include(tests);
  include(findings);
  return worst;
}

std::string Verdict::next_step() const {
  const Effect worst = effect();
  const auto step = std::ranges::find(steps, worst, &Step::effect);
  if (step != steps.end()) return step->note;
  return worst == Effect::pass ? "Nothing to do." : "Fix what is listed above, and run it again.";
}

Finding& Verdict::add_finding(Effect effect, const std::string& text, const std::string& step) {
  if (!step.empty()) add_step(effect, step);
  return findings.emplace_back(Item{.effect = effect, .note = text});
}

void Verdict::add_step(Effect effect, const std::string& text) {
  if (std::ranges::find(steps, effect, &Step::effect) == steps.end()) {
    steps.push_back({.effect = effect, .note = text});
  }
}

void Verdict::label(const std::string& gpu, const std::string& program) {
  const auto fill = [&](auto& items) {
    for (auto& item : items) {
      if (item.gpu.empty()) item.gpu = gpu;
      if (item.program.empty()) item.program = program;
    }
  };
  fill(benchmarks);
  fill(rules);
  fill(tests);
  fill(findings);
  fill(setups);
}

void Verdict::merge(Verdict other) {
  // Its advice for outcomes that it did not have would stand in the way of another part's.
  const Effect outcome = other.effect();
  for (const Step& step : other.steps) {
    if (step.effect == outcome) add_step(step.effect, step.note);
  }
  append(benchmarks, other.benchmarks);
  append(rules, other.rules);
  append(tests, other.tests);
  append(setups, other.setups);
  // Programs on one card often have the same thing to say.
  const auto earlier = static_cast<std::ptrdiff_t>(findings.size());
  for (const Finding& finding : other.findings) {
    const auto same = std::find_if(findings.begin(), findings.begin() + earlier, [&](const Finding& known) {
      return known.note == finding.note && known.gpu == finding.gpu && known.effect == finding.effect;
    });
    if (same == findings.begin() + earlier) {
      findings.push_back(finding);
    } else if (same->program != finding.program) {
      same->program.clear();
    }
  }
  partial = partial || other.partial;
}

}  // namespace kg::gate
