// Finds out which of the changed kernels a CTest run has launched.
#pragma once

#include "measure/sources/programs.hpp"
#include "model/comparison.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// For the processes of tests. None if no kernel has changed.
Variables variables_for_coverage(const Suite& suite, const std::optional<Comparison>& comparison);

// Adds what a program has timed in `run` to the lists. If its results do not name a changed kernel that it
// may hold, it is traced once.
void list_timed_kernels(const Suite& suite, const Comparison& comparison, const ProgramSource& source,
                        const Run& run);

// Gives the verdict the changed kernels, with what the lists say of each. `has_unseen_tests` says that some
// tests ran without the tracer.
void add_coverage(Verdict& verdict, const Suite& suite, const Comparison& comparison, const std::string& gpu,
                  bool has_unseen_tests);

}  // namespace kg::gate
