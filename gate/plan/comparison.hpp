// Prepares a run against a base commit: builds the base, and finds what changed.
#pragma once

#include <optional>

#include "builds/base_build.hpp"
#include "model/comparison.hpp"
#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// The verdict file of what is known of the change as a whole.
inline constexpr const char* kBaseNotes = "(the base)";

bool all_is_asked_for();

struct BaseRequest {
  std::string revision;
  bool runs_all = false;
  bool was_just_built = false;  // the change, by the gate itself
  BeforeAFirstBuild before_a_first_build;
};

// What it learns of the change as a whole goes into `notes`. Throws InputError for an unknown revision.
Comparison prepare_comparison(const Suite& suite, const BaseRequest& request, Verdict& notes);

// Begins a CTest run that the process `owner` makes. With a revision it is against that base.
void begin_run(const Suite& suite, const BaseRequest& request, int owner);
// Begins that run anew, with what was found out on the machine that packed the build.
void resume_run(const Suite& suite, int owner);
// For the process that has begun the run.
std::optional<Comparison> stored_comparison(const Suite& suite);
// The comparison of the CTest run that this process is a test of.
std::optional<Comparison> comparison_of_this_run(const Suite& suite);

// Whether anything of the run will use one. Without a comparison, everything runs.
bool needs_a_card(const Suite& suite, const std::optional<Comparison>& comparison);

// The verdict of a test that need not run.
Verdict unchanged_verdict(const std::string& test_name);

}  // namespace kg::gate
