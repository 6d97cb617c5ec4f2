#include "store/suite.hpp"

#include <fmt/format.h>

#include "formats/pack.hpp"
#include "formats/suite.hpp"
#include "model/text.hpp"
#include "store/presets.hpp"
#include "support/files.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

fs::path manifest_in(const fs::path& build_dir) {
  return Suite{.build_dir = build_dir}.manifest();
}

std::string as_seen_from(const fs::path& folder, const fs::path& path) {
  const fs::path relative = path.lexically_relative(folder);
  return shell_word(relative.empty() || *relative.begin() == ".." ? path.string() : relative.string());
}

}  // namespace

fs::path default_build_dir() {
  // With FetchContent the program lies in _deps.
  for (fs::path folder = own_program().parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(manifest_in(folder))) return folder;
  }
  for (const fs::path& candidate : {fs::current_path(), fs::current_path() / "build"}) {
    if (fs::exists(manifest_in(candidate))) return candidate;
  }
  std::vector<fs::path> builds;
  std::error_code none;
  for (const fs::directory_entry& folder : fs::directory_iterator{fs::current_path() / "build", none}) {
    if (fs::exists(manifest_in(folder))) builds.push_back(folder.path());
  }
  return builds.size() == 1 ? builds.front() : fs::path{};
}

Suite read_manifest(const fs::path& build_dir) {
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
  if (const fs::path origin = suite.origin_file(); fs::exists(origin))
    suite.origin = parse_packed_build(read_file(origin), origin);
  return suite;
}

Suite read_suite(const fs::path& build_dir, const std::string& test_name) {
  Suite suite = read_manifest(build_dir);
  define_environments(suite, test_name);
  return suite;
}

fs::path repository_of(const Suite& suite) {
  return suite.origin ? fs::path{suite.origin->repository} : repository_of(suite.source_dir);
}

std::string describe_commit(const Suite& suite) {
  return suite.origin ? suite.origin->commit : describe_commit(suite.source_dir);
}

std::string program_for_a_shell(const fs::path& folder) {
  return is_on_the_path() ? "kernelgate" : as_seen_from(folder, own_program());
}

std::string command_line(const Suite& suite, const std::string& command) {
  // A pack's folder is gone by the time that this is read.
  const bool is_own_build = suite.origin || own_program().parent_path().parent_path() == suite.build_dir;
  // CTest runs in the build folder, but people read its output in the source folder.
  return fmt::format("{} {}{}", program_for_a_shell(suite.source_dir), command,
                     is_own_build ? "" : " --build " + as_seen_from(suite.source_dir, suite.build_dir));
}

}  // namespace kg::gate
