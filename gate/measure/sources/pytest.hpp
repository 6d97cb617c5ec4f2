// How pytest is started with the plug-in in python/.
#pragma once

#include "measure/sources/source.hpp"
#include "model/survey.hpp"

namespace kg::gate::pytest {

using Words = std::vector<std::string>;

// `program` with what its side of a comparison needs in its environment. `beside` is the base, if it is the
// change's.
Program prepared(Program program, const Suite& suite, const Suite* beside);

// Runs every case, and writes a survey to `file`. Both commands keep pytest's own files in `folder`.
Words survey_command(const Program& program, const std::filesystem::path& checkout, const std::string& file,
                     const std::filesystem::path& folder);
// Runs every case, and ends as pytest does.
Words plain_command(const Program& program);
// Runs the cases that make `subset`, and writes a result to `file`.
Words measuring_command(const Program& program, const Survey& survey, const Subset& subset,
                        const std::string& file, const std::filesystem::path& folder);

// Removes what earlier runs have compiled or tuned, and may now be stale.
void clear_caches(const Program& program, const Suite& suite);

// Makes the benchmarks of the cases that failed in the survey errors.
void take_failures_from(const Survey& survey, Run& run);

}  // namespace kg::gate::pytest
