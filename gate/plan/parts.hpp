// The parts of a suite that a command measures, and how they add up to one verdict.
#pragma once

#include <functional>

#include "measure/sources/source.hpp"
#include "model/suite.hpp"
#include "model/verdict.hpp"
#include "plan/interim.hpp"

namespace kg::gate {

// Throws InputError if the selection holds nothing.
std::vector<Part> parts_of(const Suite& suite, const Selection& selection);

// How many benchmarks share the risk of a false alarm.
std::size_t count_benchmarks(const std::vector<Part>& parts);

// Merges the verdicts on all parts. A program that stops is reported, and the others still run. The suite's
// other programs are in the plan as not run.
Verdict judge_each(const Suite& suite, const std::vector<Part>& parts, const std::string& gpu,
                   const std::function<Verdict(const Part&, const Interim&)>& judge_part,
                   const Interim& interim = nullptr);

// Makes it exit 2 if a pattern matched none of its benchmarks.
void require_every_pattern(Verdict& verdict, const Selection& selection);

// GitHub looks for an annotation's file from the repository's top, which may be above the project.
void make_places_relative(Verdict& verdict, const Suite& suite);

}  // namespace kg::gate
