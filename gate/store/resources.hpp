// Which file under baselines/resources/ judges an architecture.
#pragma once

#include "model/resources.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// This compiler's, which may not exist yet.
std::filesystem::path resource_baseline_path(const Suite& suite, const std::string& architecture);
// That one, or else the newest other for the architecture.
std::filesystem::path nearest_resource_baseline(const Suite& suite, const std::string& architecture);
// Empty if there is no such file.
ResourceBaseline read_resources(const std::filesystem::path& path);

}  // namespace kg::gate
