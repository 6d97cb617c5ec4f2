#include "plan/parts.hpp"

#include <algorithm>

#include "measure/sources/programs.hpp"
#include "model/error.hpp"
#include "store/suite.hpp"

namespace kg::gate {
namespace {

constexpr const char* kMatchesNothing = "it matches no benchmark; * stands for any text";

}  // namespace

void make_places_relative(Verdict& verdict, const Suite& suite) {
  namespace fs = std::filesystem;
  const fs::path repository = repository_of(suite);
  const fs::path top = fs::weakly_canonical(repository.empty() ? suite.source_dir : repository);
  const auto shorten = [&](std::string& place) {
    if (place.empty()) return;
    std::error_code no_path;  // a program can give any text
    const fs::path relative = fs::relative(suite.source_dir / place, top, no_path);
    if (!relative.empty() && *relative.begin() != "..") place = relative.string();
  };
  for (Row& row : verdict.benchmarks) {
    shorten(row.source);
    if (row.explanation) shorten(row.explanation->place);
  }
  for (TestRow& test : verdict.tests) shorten(test.place);
  for (RuleRow& rule : verdict.rules) shorten(rule.place);
  for (BudgetRow& budget : verdict.budgets) shorten(budget.place);
}

std::vector<Part> parts_of(const Suite& suite, const Selection& selection) {
  std::vector<Part> parts;
  for (const Program& program : selection.programs_of(suite)) {
    if (const std::optional<Subset> subset = subset_for(program, selection)) {
      parts.push_back({program, *subset});
    }
  }
  if (parts.empty()) {
    throw InputError{"--filter " + join(selection.patterns), kMatchesNothing};
  }
  return parts;
}

std::size_t count_benchmarks(const std::vector<Part>& parts) {
  std::size_t count = 0;
  for (const Part& part : parts) {
    try {
      count += part.subset.empty() ? list_benchmarks(part.program).size() : part.subset.size();
    } catch (const Stop&) {
      ++count;  // its own turn will tell what is wrong with it
    }
  }
  return count;
}

Verdict judge_each(const Suite& suite, const std::vector<Part>& parts, const std::string& gpu,
                   const std::function<Verdict(const Part&, const Interim&)>& judge_part,
                   const Interim& interim) {
  Verdict all;
  for (const Part& part : parts) {
    Verdict verdict;
    try {
      verdict = judge_part(part, after(all, interim));
    } catch (const Stop& stop) {
      stop.add_to(verdict);
    }
    verdict.plan.push_back({part.program.test_name(), verdict.outcome()});
    verdict.label(gpu, part.program.name);
    all.merge(std::move(verdict));
  }
  for (const Program& program : suite.programs)
    all.plan.push_back({program.test_name(), Outcome::not_run, gpu});
  make_places_relative(all, suite);
  return all;
}

void require_every_pattern(Verdict& verdict, const Selection& selection) {
  // A program that stopped gave no rows to match.
  if (std::ranges::count(verdict.findings, Effect::fail, &Item::effect) != 0) return;
  for (const std::string& pattern : selection.patterns) {
    if (std::ranges::any_of(verdict.benchmarks, [&](const Row& row) { return matches(pattern, row.name); }))
      continue;
    verdict.add_finding(Effect::invalid,
                        {Why::quotation, InputError{"--filter " + pattern, kMatchesNothing}.what()},
                        Why::correct_the_filter);
  }
}

}  // namespace kg::gate
