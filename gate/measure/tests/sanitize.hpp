// memcheck and racecheck on some tests, for as long as a pull request can wait.
#pragma once

#include <chrono>

#include "measure/tests/sanitized_tests.hpp"
#include "model/card.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// One row of this name, or one for each program and tool that found a fault.
Verdict sanitize(const Suite& suite, const std::vector<SanitizedTest>& tests, const Card& card,
                 const std::string& name, std::chrono::duration<double> time_limit);

// How many processes of a test the machine and the card can take side by side.
std::size_t processes_at_once(const Card& card);

}  // namespace kg::gate
