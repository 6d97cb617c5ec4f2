// Runs a program's cases in one process, since starting CUDA takes longer than most of them. Each case is
// still a CTest test. The first to start runs them all, and the others wait for their results.
#pragma once

#include <functional>

#include "judge/test_proof.hpp"
#include "model/suite.hpp"
#include "model/tests.hpp"

namespace kg::gate {

// Notes which of the `selected` tests can share a process, in the CTest run of the process `owner`. It leaves
// an earlier plan of that run as it is.
void plan_batches(const Suite& suite, const std::vector<ListedTest>& selected, int owner);
// That of its first case. Empty if the program has no batch.
std::vector<std::string> command_of_a_batch(const Suite& suite, const std::string& program,
                                            const std::vector<ListedTest>& selected);
bool has_failed_in_a_batch(const Suite& suite, const std::string& program, const std::string& filter);

// Runs the cases that a filter selects.
using RunCases = std::function<TestProcess(const std::string& filter)>;

// Runs the program's batch, unless another process has or does. Nothing happens if it has none.
void run_batch(const Suite& suite, const std::string& program, const RunCases& run);

// What a process of that one case would have given. Nothing if it must have one: it is in no batch, or it
// failed there, or came after a case that did.
std::optional<TestProcess> result_from_batch(const Suite& suite, const std::string& program,
                                             const std::string& filter, const RunCases& run);

}  // namespace kg::gate
