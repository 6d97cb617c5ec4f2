// Finds what in a folder of baselines can never take effect.
#pragma once

#include <optional>

#include "model/baseline_folder.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// The names of a program's benchmarks.
struct Listing {
  std::set<std::string> names;
  std::string ran_on;  // the GPU, if they are known only from running it
};

// For each program that uses the folder. Nothing if it cannot list them, and has not just run.
using Listings = std::map<std::string, std::optional<Listing>>;

// `place` is the folder's path, for messages.
Verdict audit(const BaselineFolder& folder, const Listings& listings, const std::string& place);

}  // namespace kg::gate
