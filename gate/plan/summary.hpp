// One verdict for a whole CTest run.
#pragma once

#include <optional>

#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Nothing if no test ran.
std::optional<Verdict> summarise(const Suite& suite, bool is_under_ci);

// Notes which commit the verdict is about, if the sources are in a repository.
void add_commit(Verdict& verdict, const Suite& suite);

}  // namespace kg::gate
