// Builds all that a gate runs, and tells when a build is behind its sources.
#pragma once

#include "builds/graph.hpp"
#include "support/process.hpp"

namespace kg::gate {

std::set<std::string> gated_targets(const Suite& suite);

// `how` has all of the command but its arguments. With no targets it builds the default one.
Exit build_targets(const Suite& suite, const std::vector<std::string>& targets, Command how,
                   bool is_shown = false);

// The gated targets and files that the default target leaves out.
std::vector<std::string> targets_outside_all(const Suite& suite);

// CMake builds an ExternalProject only once, unless it has BUILD_ALWAYS. This makes the next build ask each
// one whose sources are in the repository whether it has work to do.
void reopen_external_projects(const Suite& suite);

// The steps whose outputs are surely of today's sources and flags. Unless the gate has just built them, CMake
// may have changed their flags since.
std::set<const NinjaStep*> current_steps(const Suite& suite, const BuildGraph& graph, bool was_just_built);

// Throws Stop if a source was edited after a gated program was built from it.
void require_current_build(const Suite& suite);

}  // namespace kg::gate
