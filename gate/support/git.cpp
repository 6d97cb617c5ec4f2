#include "support/git.hpp"

#include <fmt/core.h>

#include <sstream>
#include <thread>

#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

Exit git(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-C", folder.string()});
  return execute({.arguments = arguments, .keep_errors = false});
}

// The first line of the answer; "" if git fails.
std::string ask(const fs::path& folder, const std::vector<std::string>& arguments) {
  const Exit exit = git(folder, arguments);
  return exit.ok() ? exit.output.substr(0, exit.output.find('\n')) : "";
}

}  // namespace

std::string describe_commit(const fs::path& folder) {
  const std::string commit = resolve_commit(folder, "HEAD");
  if (commit.empty()) return "unknown";
  return commit + (ask(folder, {"status", "--porcelain", "--untracked-files=no"}).empty() ? "" : "-dirty");
}

std::string resolve_commit(const fs::path& folder, const std::string& revision) {
  return ask(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

std::string require_commit(const fs::path& folder, const std::string& revision) {
  std::string commit = resolve_commit(folder, revision);
  if (commit.empty()) {
    throw InputError{
        revision,
        fmt::format("no such commit in {}; a shallow clone may need git fetch --unshallow", folder.string())};
  }
  return commit;
}

std::string last_commit_of(const fs::path& file) {
  return ask(file.parent_path(), {"log", "-1", "--format=%H", "--", file.filename().string()});
}

Folder folder_at(const fs::path& folder, const std::string& revision) {
  // A change may have deleted the folder, so git is asked from the nearest one that exists.
  const fs::path wanted = fs::weakly_canonical(fs::absolute(folder));
  fs::path from = wanted;
  while (!fs::is_directory(from)) from = from.parent_path();
  const std::string commit = require_commit(from, revision);
  const auto read = [&](const std::vector<std::string>& arguments) {
    const Exit exit = git(from, arguments);
    if (!exit.ok()) {
      throw InputError{revision, fmt::format("git {} {}", join(arguments, " "), exit.ending)};
    }
    return exit.output;
  };
  Folder files;
  std::istringstream names{
      read({"ls-tree", "-r", "-z", "--name-only", commit, "--", wanted.lexically_relative(from).string()})};
  for (std::string name; std::getline(names, name, '\0');) {
    if (name.ends_with(".json")) {
      files[(from / name).lexically_relative(wanted).string()] =
          read({"cat-file", "blob", fmt::format("{}:./{}", commit, name)});
    }
  }
  return files;
}

OtherBuild::OtherBuild(const Suite& suite, const std::string& commit) : commit_(commit.substr(0, 10)) {
  const fs::path clone = folder_.path() / "source";
  const fs::path build_dir = folder_.path() / "build";
  run_step("cloning", {"git", "clone", "--quiet", "--shared", "--no-checkout",
                       ask(suite.source_dir, {"rev-parse", "--show-toplevel"}), clone.string()});
  run_step("checking out", {"git", "-C", clone.string(), "checkout", "--quiet", "--detach", commit});
  if (fs::exists(clone / ".gitmodules")) {
    run_step("fetching the submodules of",
             {"git", "-C", clone.string(), "submodule", "update", "--init", "--recursive"});
  }
  std::vector<std::string> configure{suite.cmake, "-S",
                                     (clone / ask(suite.source_dir, {"rev-parse", "--show-prefix"})).string(),
                                     "-B", build_dir.string()};
  configure.insert(configure.end(), suite.configure.begin(), suite.configure.end());
  run_step("configuring", configure);
  suite_ = read_suite(build_dir);
}

void OtherBuild::build(const Program& program) const {
  if (program.target.empty()) return;
  run_step("building " + program.target + " of",
           {suite_.cmake, "--build", suite_.build_dir.string(), "--target", program.target, "--parallel",
            std::to_string(std::max(1U, std::thread::hardware_concurrency()))});
}

void OtherBuild::run_step(const std::string& step, const std::vector<std::string>& arguments) const {
  progress(fmt::format("{} commit {}", step, commit_));
  const Exit exit = execute({.arguments = arguments, .limit = std::chrono::hours{2}});
  if (!exit.ok()) {
    throw Stop{Effect::undecided,
               fmt::format("While {} commit {}, {} {}", step, commit_, arguments.front(), exit.describe()),
               "Name another commit with --commit, or build one yourself and give its folder with --base."};
  }
}

}  // namespace kg::gate
