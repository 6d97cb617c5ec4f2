#include "judge/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/kernel_names.hpp"

namespace kg::gate {
namespace {

// Each part of a run has listed each of them.
std::vector<ChangedKernel> each_once(const std::vector<ChangedKernel>& listed) {
  std::map<std::string, ChangedKernel> by_name;
  for (const ChangedKernel& kernel : listed) {
    ChangedKernel& known = by_name.try_emplace(kernel.symbol + kernel.place, kernel).first->second;
    for (bool Coverage::* kind : {&Coverage::tested, &Coverage::timed}) {
      known.has.*kind = known.has.*kind || kernel.has.*kind;
      known.needs.*kind = known.needs.*kind || kernel.needs.*kind;
    }
  }
  std::vector<ChangedKernel> kernels;
  kernels.reserve(by_name.size());
  for (auto& [name, kernel] : by_name) kernels.push_back(std::move(kernel));
  return kernels;
}

// "scale (scale.cu:12, 2 of 6 instances)" for each template or kernel that lacks it.
std::vector<std::string> lacking(const std::vector<ChangedKernel>& kernels, bool Coverage::* kind,
                                 bool is_needed) {
  struct Counts {
    std::size_t all = 0;
    std::size_t lacking = 0;
  };
  std::map<std::pair<std::string, std::string>, Counts> groups;
  for (const ChangedKernel& kernel : kernels) {
    Counts& counts = groups[{kernel.place, template_name(kernel.name)}];
    ++counts.all;
    if (!(kernel.has.*kind) && kernel.needs.*kind == is_needed) ++counts.lacking;
  }
  std::vector<std::string> lines;
  for (const auto& [group, counts] : groups) {
    if (counts.lacking == 0) continue;
    lines.push_back(
        fmt::format("{} ({}{})", group.second, group.first,
                    counts.all == 1 ? "" : fmt::format(", {} of {} instances", counts.lacking, counts.all)));
  }
  return lines;
}

}  // namespace

void judge_coverage(Verdict& verdict) {
  if (verdict.partial()) return;
  const std::vector<ChangedKernel> kernels = each_once(std::exchange(verdict.changed_kernels, {}));
  // What fails stops early, and has launched less than it would.
  const auto has_stopped = [](const Item& item) {
    return item.effect != Effect::pass &&
           std::ranges::count(item.reasons, Why::coverage_is_needed, &Reason::why) == 0;
  };
  if (std::ranges::any_of(verdict.tests, has_stopped) || std::ranges::any_of(verdict.findings, has_stopped) ||
      verdict.has(Status::error, Effect::fail))
    return;
  const auto earlier = static_cast<std::ptrdiff_t>(verdict.findings.size());
  for (const auto& [kind, why] :
       {std::pair{&Coverage::tested, Why::kernels_not_tested}, {&Coverage::timed, Why::kernels_not_timed}}) {
    for (const bool is_needed : {true, false}) {
      const std::vector<std::string> names = lacking(kernels, kind, is_needed);
      if (names.empty()) continue;
      verdict.add_finding(is_needed ? Effect::fail : Effect::pass, {why, names}).gpu = verdict.gpu();
      if (is_needed) verdict.add_step(Effect::fail, Why::cover_the_kernels);
    }
  }
  // One screen has room for only a few notes.
  std::ranges::rotate(verdict.findings, verdict.findings.begin() + earlier);
}

}  // namespace kg::gate
