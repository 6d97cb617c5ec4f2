#include "store/resources.hpp"

#include <fmt/format.h>

#include "formats/resources.hpp"
#include "support/files.hpp"

namespace kg::gate {

namespace fs = std::filesystem;

fs::path resource_baseline_path(const Suite& suite, const std::string& architecture) {
  const std::string& version = suite.toolkit_version;
  return suite.resource_baselines / "resources" /
         fmt::format("{}-nvcc-{}.json", architecture,
                     version.substr(0, version.find('.', version.find('.') + 1)));
}

ResourceBaseline read_resources(const fs::path& path) {
  return fs::exists(path) ? parse_resources(read_file(path), shown_path(path)) : ResourceBaseline{};
}

fs::path nearest_resource_baseline(const Suite& suite, const std::string& architecture) {
  const fs::path own = resource_baseline_path(suite, architecture);
  fs::path nearest = own;
  if (fs::exists(own)) return nearest;
  for (const fs::path& other : json_files_in(own.parent_path())) {
    if (other.filename().string().starts_with(architecture + "-nvcc-")) nearest = other;
  }
  return nearest;
}

}  // namespace kg::gate
