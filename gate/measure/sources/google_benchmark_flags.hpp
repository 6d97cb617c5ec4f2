// What to tell a Google Benchmark program. These flags go after its own, because the last of a flag counts.
#pragma once

#include <string>
#include <vector>

#include "measure/sources/source.hpp"

namespace kg::gate::google_benchmark {

// Prints each benchmark's full name on a line of its own.
std::vector<std::string> listing_flags();

// Runs `subset`, and writes JSON to `file`. An empty or a very large subset runs everything.
std::vector<std::string> measuring_flags(const Subset& subset, const std::string& file);

// Runs `subset` with as few calls as the program allows.
std::vector<std::string> single_call_flags(const Subset& subset);

}  // namespace kg::gate::google_benchmark
