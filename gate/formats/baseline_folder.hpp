// A folder of baselines, from the texts of its JSON files.
#pragma once

#include "model/baseline_folder.hpp"

namespace kg::gate {

// Files' texts, by their paths within the folder.
using Folder = std::map<std::string, std::string>;

// `origin` stands before each path in messages.
BaselineFolder parse_folder(const Folder& folder, const std::string& origin);

}  // namespace kg::gate
