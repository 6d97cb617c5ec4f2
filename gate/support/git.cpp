#include "support/git.hpp"

#include <fmt/format.h>
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

Exit git(const fs::path& folder, std::vector<std::string> arguments, const Variables& variables = {}) {
  // Nothing that is asked here may run a hook, start a daemon or repack the user's repository.
  arguments.insert(arguments.begin(),
                   {"git", "--no-optional-locks", "-C", folder.string(), "-c", "core.hooksPath=/dev/null",
                    "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "gc.auto=0", "-c",
                    "maintenance.auto=false"});
  Command command{.arguments = arguments, .environment = variables, .output = Output::data};
  command.environment["GIT_TERMINAL_PROMPT"] = "0";
  command.limit = std::chrono::hours{1};  // a partial clone fetches what it lacks
  return execute(command);
}

// A change may have deleted the folder, so git is asked from the nearest one that exists.
fs::path nearest_folder(const fs::path& folder) {
  fs::path nearest = fs::weakly_canonical(fs::absolute(folder));
  while (!fs::is_directory(nearest)) nearest = nearest.parent_path();
  return nearest;
}

}  // namespace

std::string ask_git(const fs::path& folder, const std::vector<std::string>& arguments,
                    const Variables& variables) {
  Exit exit = git(folder, arguments, variables);
  if (!exit.ok())
    throw InputError{folder.string(), fmt::format("git {} {}", join(arguments, " "), exit.describe())};
  return std::move(exit.output);
}

std::string try_git(const fs::path& folder, const std::vector<std::string>& arguments,
                    const Variables& variables) {
  const Exit exit = git(folder, arguments, variables);
  return exit.ok() ? exit.output.substr(0, exit.output.find('\n')) : "";
}

std::vector<std::string> files_at(const fs::path& repository, const std::string& commit) {
  return lines_of(ask_git(repository, {"ls-tree", "-r", "-z", "--name-only", "--full-tree", commit}), '\0');
}

std::string describe_commit(const fs::path& folder) {
  const std::string commit = resolve_commit(folder, "HEAD");
  if (commit.empty()) return "unknown";
  return commit +
         (try_git(folder, {"status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked"})
                  .empty()
              ? ""
              : "-dirty");
}

std::string resolve_commit(const fs::path& folder, const std::string& revision) {
  return try_git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

std::string require_commit(const fs::path& folder, const std::string& revision) {
  std::string commit = resolve_commit(folder, revision);
  if (commit.empty()) {
    ask_git(folder, {"rev-parse", "--git-dir"});  // if git refuses the repository, that is the cause
    throw InputError{
        revision,
        fmt::format("no such commit in {}; a shallow clone may need git fetch --unshallow", folder.string())};
  }
  return commit;
}

std::string commit_that_added(const fs::path& file, const std::string& text) {
  const fs::path folder = file.parent_path();
  if (repository_of(folder).empty() || resolve_commit(folder, "HEAD").empty()) return "";
  const std::vector<std::string> commits =
      lines_of(ask_git(folder, {"log", "--no-show-signature", "--follow", "--format=%H",
                                text.empty() ? "-1" : "-S" + text, "--", file.filename()}));
  if (commits.empty()) return "";
  // A shallow clone's first commit seems to add everything.
  const bool is_cut_off = resolve_commit(folder, commits.back() + '^').empty() &&
                          try_git(folder, {"rev-parse", "--is-shallow-repository"}) == "true";
  return is_cut_off ? "" : commits.back();
}

fs::path repository_of(const fs::path& folder) {
  return try_git(nearest_folder(folder), {"rev-parse", "--show-toplevel"});
}

std::map<std::string, std::string> json_files_at(const fs::path& folder, const std::string& revision) {
  const fs::path wanted = fs::weakly_canonical(fs::absolute(folder));
  const fs::path from = nearest_folder(folder);
  const std::string commit = require_commit(from, revision);
  std::map<std::string, std::string> files;
  for (const std::string& name : lines_of(ask_git(from, {"ls-tree", "-r", "-z", "--name-only", commit, "--",
                                                         wanted.lexically_relative(from).string()}),
                                          '\0')) {
    if (name.ends_with(".json")) {
      files[(from / name).lexically_relative(wanted).string()] =
          ask_git(from, {"cat-file", "blob", fmt::format("{}:./{}", commit, name)});
    }
  }
  return files;
}

std::string merge_base(const fs::path& repository, const std::string& commit) {
  std::vector<std::string> arguments{"merge-base", commit, "HEAD"};
  if (!resolve_commit(repository, "MERGE_HEAD").empty()) arguments.emplace_back("MERGE_HEAD");
  const std::string found = try_git(repository, arguments);
  return found.empty() ? commit : found;
}

std::string diff_with_work_tree(const fs::path& repository, std::vector<std::string> arguments) {
  // git diff rewrites the index, so it gets a copy.
  const TemporaryFolder folder;
  const fs::path index = repository / try_git(repository, {"rev-parse", "--git-path", "index"});
  const fs::path copy = folder.path() / "index";
  if (fs::is_regular_file(index)) {
    fs::copy_file(index, copy);
    fs::last_write_time(copy, fs::last_write_time(index));  // by which git knows what it must read again
  }
  arguments.insert(arguments.begin(), {"-c", "core.quotePath=false", "diff", "--no-renames"});
  return ask_git(repository, arguments, {{"GIT_INDEX_FILE", copy}});
}

std::vector<std::string> files_changed_since(const fs::path& repository, const std::string& commit) {
  std::string names =
      diff_with_work_tree(repository, {"--name-only", "--ignore-submodules=none", "-z", commit, "--"});
  names += ask_git(repository, {"ls-files", "--others", "--exclude-standard", "-z"});
  return lines_of(names, '\0');
}

std::string file_at(const fs::path& repository, const std::string& commit, const std::string& path) {
  if (ask_git(repository, {"--literal-pathspecs", "ls-tree", "--full-tree", commit, "--", path})
          .find(" blob ") == std::string::npos)
    return "";
  return ask_git(repository, {"cat-file", "blob", fmt::format("{}:{}", commit, path)});
}

}  // namespace kg::gate
