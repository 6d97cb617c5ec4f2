// From a verdict to the terminal, the report files and the exit code.
#pragma once

#include <functional>

#include "cli/actions.hpp"

namespace kg::gate::cli {

// The verdict of `work`, or one that says why it stopped. A report file then never keeps an earlier run's
// verdict.
gate::Verdict verdict_of(const std::function<gate::Verdict()>& work);

void print(const gate::Verdict& verdict, bool brief = false);

// Prints it and writes the files. Returns the exit code.
int publish(const gate::Verdict& verdict, const Outputs& outputs, bool brief = false);

// Throws InputError if a report would overwrite one of the files that the command reads, or any baseline.
void protect_inputs(const Arguments& arguments);

std::filesystem::path verdict_folder(const gate::Suite& suite);

}  // namespace kg::gate::cli
