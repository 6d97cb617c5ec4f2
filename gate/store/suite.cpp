#include "store/suite.hpp"

#include <fmt/format.h>

#include "formats/suite.hpp"
#include "model/text.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

fs::path manifest_in(const fs::path& build_dir) {
  return Suite{.build_dir = build_dir}.manifest();
}

}  // namespace

fs::path default_build_dir() {
  for (const fs::path& candidate : {own_program().parent_path().parent_path(), fs::current_path()}) {
    if (fs::exists(manifest_in(candidate))) return candidate;
  }
  return {};
}

Suite read_suite(const fs::path& build_dir) {
  const fs::path folder = build_dir.empty() ? default_build_dir() : build_dir;
  if (folder.empty()) {
    throw InputError{"no build was found; give one that CMake has configured with --build"};
  }
  const std::string file = manifest_in(folder).string();
  if (!fs::exists(file)) {
    throw InputError{file, "no such file; is this a configured build that uses KernelGate?"};
  }
  Suite suite = parse_suite(read_file(file), file);
  suite.build_dir = fs::canonical(folder);
  return suite;
}

std::string command_line(const Suite& suite, const std::string& command) {
  // CTest runs in the build folder, but people read its output in the source folder.
  const auto from_source = [&](const fs::path& path) {
    const fs::path relative = path.lexically_relative(suite.source_dir);
    return shell_word(relative.empty() || *relative.begin() == ".." ? path.string() : relative.string());
  };
  const bool is_own_build = own_program().parent_path().parent_path() == suite.build_dir;
  return fmt::format("{} {}{}", from_source(own_program()), command,
                     is_own_build ? "" : " --build " + from_source(suite.build_dir));
}

}  // namespace kg::gate
