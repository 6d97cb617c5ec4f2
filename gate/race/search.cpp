#include "race/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "explain/sources.hpp"
#include "model/units.hpp"

namespace kg::gate {
namespace {

using NameSet = std::set<std::string>;

std::string listed(const NameSet& names) {
  return join({names.begin(), names.end()});
}

// The kit's own kernels are not under test.
void add_name(NameSet& names, const std::string& symbol) {
  if (!symbol.starts_with("_ZN2kg")) names.insert(shortened(plain_name(symbol), 80));
}

NameSet perturbed_kernels(const Activity& activity) {
  NameSet names;
  for (const Target& target : activity.targets) {
    if (!target.sites.empty()) add_name(names, target.name);
  }
  return names;
}

std::string place_of(const SourceLine& line) {
  return fmt::format("{}:{}", shown_path(std::filesystem::path{line.file}.lexically_normal()), line.number);
}

// "scan.cu:41: tile[i] = sum;", and the lines that it is inlined at.
std::string describe_lines(const std::vector<SourceLine>& lines) {
  constexpr std::size_t kMostCallers = 3;
  std::string text = place_of(lines.front());
  const std::vector<std::string> source = lines_of_source(lines.front().file);
  if (const auto index = static_cast<std::size_t>(lines.front().number) - 1; index < source.size())
    text += ": " + shortened(boost::trim_copy(source[index]), 200);
  std::vector<std::string> callers;
  for (std::size_t i = 1; i < std::min(lines.size(), kMostCallers + 1); ++i)
    callers.push_back(
        fmt::format("{}:{}", std::filesystem::path{lines[i].file}.filename().string(), lines[i].number));
  return callers.empty() ? text : text + "\n  inlined at " + join(callers);
}

void add_race(Verdict& verdict, const Search& search, const Diagnosis& diagnosis, Sites& sites,
              const HuntOptions& options) {
  const Activity& activity = search.activity();
  TestRow row{{.name = options.is_in_a_gate ? options.name + ' ' + search.test->name : options.name,
               .effect = Effect::fail},
              false,
              true};
  NameSet site_names;
  for (const Place& place : diagnosis.places) {
    const Target& target = *activity.find(place.target);
    // A stretch that could not be narrowed down is replayed whole.
    for (const auto& [offset, kind] : target.sites) {
      if (offset >= place.first && offset <= place.last) site_names.insert(sites.name_of(target, offset));
    }
    const std::string name = sites.name_of(target, place.last);
    site_names.insert(name);
    if (target.is_a_call) {
      row.add(Why::race_between_streams,
              name.starts_with("launch:") ? "the launch of " + name.substr(7) : name);
      continue;
    }
    const std::vector<SourceLine> lines = sites.lines_at(target, place.last);
    row.add(place.kind == DelayKind::lanes ? Why::race_between_lanes : Why::race_between_warps,
            plain_name(target.name), lines.empty() ? name : describe_lines(lines));
    if (row.place.empty() && !lines.empty())
      row.place = fmt::format("{}:{}", lines.front().file, lines.front().number);
  }
  if (diagnosis.places.empty()) row.add(Why::race_without_a_site, listed(perturbed_kernels(activity)));
  row.reasons = {{Why::race_found, row.reasons, diagnosis.output}};
  verdict.tests.push_back(std::move(row));

  std::string replay = fmt::format("{} race --seed {}", options.program, options.seed);
  if (options.patches_all) replay += " --all-kernels";
  for (const std::string& name : site_names) replay += " --site " + shell_word(name);
  verdict.add_step(Effect::fail, {Why::replay_the_race, replay + " -- " + search.test->shown});
}

Reason longer_search(const Search& search, const HuntOptions& options) {
  return {Why::search_for_longer,
          fmt::format("{} race --seconds {:g} -- {}", options.program,
                      std::max(600.0, 10 * options.time_limit.count()), search.test->shown)};
}

void add_diagnosis(Verdict& verdict, const Search& search, const Diagnosis& diagnosis, Sites& sites,
                   const HuntOptions& options) {
  const std::string& name = search.test->name;
  if (diagnosis.kind == Diagnosis::Kind::race) {
    add_race(verdict, search, diagnosis, sites, options);
  } else if (diagnosis.kind == Diagnosis::Kind::not_repeated) {
    verdict.tests.push_back({{name, Effect::undecided, {{Why::failure_not_repeated, diagnosis.output}}}});
    verdict.add_step(Effect::undecided, longer_search(search, options));
  } else if (options.is_in_a_gate) {
    verdict.add_unchecked(name, {Why::races_because, Reasons{Why::fails_by_itself}});
  } else {
    verdict.tests.push_back({{name, Effect::fail, {{Why::fails_without_delays, diagnosis.output}}}});
    verdict.add_step(Effect::fail, {Why::make_it_pass_first, search.test->shown});
  }
}

// What a search without a failure has left undone.
void add_gaps(Verdict& verdict, const Search& search, const HuntOptions& options) {
  const std::string& name = search.test->name;
  const auto because = [&](const Reasons& reasons) {
    verdict.add_unchecked(name, {Why::races_because, reasons});
  };
  if (!search.obstacle.empty()) {
    because(search.obstacle);
    return;
  }
  if (search.hung != 0) {
    verdict.tests.push_back(
        {{name, Effect::undecided, {search.survey ? Why::hangs_under_delays : Why::first_run_never_ended}}});
    verdict.add_step(Effect::undecided, Why::look_for_a_deadlock);
  } else if (search.in_vain != 0 && search.finished == 0) {
    because({Why::runs_differ});
  } else if (search.survey && search.runs_needed() == 0 && search.test->should_launch) {
    because({Why::launches_nothing});
  } else if (!search.survey || search.finished + search.in_vain < search.runs_needed()) {
    verdict.add_unchecked(name,
                          {search.finished == 0 ? Why::no_time_for_races : Why::no_time_for_all_schedules,
                           options.time_limit.count()});
    if (!options.is_in_a_gate) verdict.add_step(Effect::pass, longer_search(search, options));
  }
  NameSet unpatched;
  for (const std::string& symbol : search.activity().unpatched) add_name(unpatched, symbol);
  if (!unpatched.empty()) verdict.add_unchecked(name, {Why::races_within_unpatched, listed(unpatched)});
  if (search.activity().has_copies_in_a_graph) verdict.add_unchecked(name, Why::copies_in_a_graph);
  for (const std::string& problem : search.activity().problems)
    verdict.add_unchecked(name, {Why::some_races_because, problem});
}

// Why no run was delayed.
TestRow row_without_runs(const std::vector<Search>& searches, const HuntOptions& options) {
  for (const Search& search : searches) {
    if (!search.obstacle.empty()) return {{.name = options.name, .reasons = search.obstacle}, true};
  }
  if (options.is_in_a_gate) return {{.name = options.name, .reasons = {Why::no_run_was_delayed}}, true};
  const Search& search = searches.front();
  Reason reason = Why::runs_differ;
  if (search.runs_needed() == 0)
    reason = options.sites.empty() ? Why::nothing_to_delay : Reason{Why::sites_not_reached, options.sites};
  return {{options.name, Effect::undecided, {reason}}};
}

}  // namespace

Verdict conclude(const std::vector<Search>& searches, Sites& sites, const HuntOptions& options) {
  Verdict verdict;
  for (const Search& search : searches) {
    if (search.diagnosis) add_diagnosis(verdict, search, *search.diagnosis, sites, options);
  }
  if (verdict.effect() == Effect::fail) return verdict;
  NameSet kernels;
  std::size_t runs = 0;
  for (const Search& search : searches) {
    if (!search.diagnosis) add_gaps(verdict, search, options);
    if (search.finished != 0) kernels.merge(perturbed_kernels(search.activity()));
    runs += search.finished;
    if (search.runs_alone) verdict.add_finding(Effect::pass, {Why::fails_only_in_company, search.test->name});
  }
  if (verdict.effect() != Effect::pass) return verdict;
  verdict.tests.push_back(runs == 0 ? row_without_runs(searches, options) : TestRow{{.name = options.name}});
  verdict.add_step(Effect::undecided, Why::name_a_test_with_kernels);
  if (runs == 0) return verdict;
  Reason passed{Why::passed_under_delays, count_of(runs, "run"), count_of(kernels.size(), "kernel"),
                listed(kernels)};
  if (kernels.empty()) passed = {Why::passed_under_stream_delays, count_of(runs, "run")};
  if (!options.sites.empty()) passed = {Why::passed_at_those_sites, count_of(runs, "run"), options.sites};
  verdict.add_finding(Effect::pass, passed);
  return verdict;
}

}  // namespace kg::gate
