// Finds what in a folder of baselines can never take effect.
#pragma once

#include <optional>

#include "model/baseline_folder.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// For each program that uses the folder, the names of its benchmarks. Nothing if it cannot list them.
using Listings = std::map<std::string, std::optional<std::set<std::string>>>;

// `place` is the folder's path, for messages.
Verdict audit(const BaselineFolder& folder, const Listings& listings, const std::string& place);

}  // namespace kg::gate
