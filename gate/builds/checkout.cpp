#include "builds/checkout.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "builds/folders.hpp"
#include "model/text.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Named outright, as git names a submodule's. So safe.directory need only trust the top of the checkout.
struct Repository {
  fs::path git_dir;
  fs::path work_tree;

  [[nodiscard]] std::vector<std::string> command(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--git-dir", git_dir, "--work-tree", work_tree});
    return arguments;
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string ask(const std::vector<std::string>& arguments, const Variables& variables = {}) const {
    return ask_git(work_tree, command(arguments), variables);
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string attempt(const std::vector<std::string>& arguments, const Variables& variables = {}) const {
    return try_git(work_tree, command(arguments), variables);
  }
  [[nodiscard]] fs::path own_file(const std::string& name) const {
    return work_tree / attempt({"rev-parse", "--git-path", name});
  }
  [[nodiscard]] bool has(const std::string& commit) const {
    return !attempt({"rev-parse", "--verify", "--quiet", commit + "^{commit}"}).empty();
  }
};

Repository repository_in(const fs::path& work_tree) {
  return {work_tree / ".git", work_tree};
}

struct IndexEntry {
  std::string mode;
  std::string object;
  std::string path;

  [[nodiscard]] bool is_submodule() const { return mode == "160000"; }
  [[nodiscard]] bool is_link() const { return mode == "120000"; }
};

std::vector<IndexEntry> index_of(const Repository& repository) {
  std::vector<IndexEntry> entries;
  for (const std::string& line : lines_of(repository.ask({"ls-files", "--stage", "-z"}), '\0')) {
    const std::vector<std::string> words = lines_of(line.substr(0, line.find('\t')), ' ');
    entries.push_back({words.at(0), words.at(1), line.substr(line.find('\t') + 1)});
  }
  return entries;
}

// A build may ask git for its version. The new repository borrows every object, and copies none.
void make_repository(const Repository& from, const std::string& commit, const fs::path& folder) {
  ask_git(folder, {"init", "--quiet",
                   "--template=", "--object-format=" + from.attempt({"rev-parse", "--show-object-format"})});
  const fs::path git_dir = folder / ".git";
  write_file(git_dir / "objects/info/alternates", from.own_file("objects").string() + '\n');
  write_file(git_dir / "packed-refs",
             from.ask({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
  write_file(git_dir / "HEAD", commit + '\n');
  write_file(git_dir / "logs/HEAD", "");  // a step that stamps the version may depend on it
  if (const fs::path shallow = from.own_file("shallow"); fs::exists(shallow))
    fs::copy_file(shallow, git_dir / "shallow");
}

bool is_lfs_pointer(const fs::path& file) {
  constexpr std::uintmax_t kLongestPointer = 1024;
  std::error_code no_file;
  return fs::file_size(file, no_file) < kLongestPointer &&
         read_file(file).starts_with("version https://git-lfs");
}

// `from` has the user's settings and the new work tree. `users_files` is where the user has the same
// repository.
void write_files(const Repository& from, const std::string& commit, const fs::path& users_files) {
  const fs::path index = from.work_tree / ".git/index";
  const auto write_all = [&](std::vector<std::string> arguments) {
    fs::remove(index);
    arguments.insert(arguments.end(), {"-c", "index.sparse=false", "read-tree", "--reset", "-u",
                                       "--no-recurse-submodules", commit});
    from.ask(arguments, {{"GIT_INDEX_FILE", index}});
  };
  // A filter may be a script of the repository, which must be there before it can run.
  std::vector<std::string> no_filters;
  bool has_other_filters = false;
  for (const std::string& key : lines_of(from.ask({"config", "--list", "--name-only"}))) {
    if (!key.starts_with("filter.")) continue;
    no_filters.insert(no_filters.end(), {"-c", key + '='});
    has_other_filters = has_other_filters || !key.starts_with("filter.lfs.");
  }
  if (has_other_filters) write_all(no_filters);
  write_all({});

  std::set<std::string> users_paths;
  if (fs::exists(users_files / ".git")) {
    for (const IndexEntry& entry : index_of(repository_in(users_files))) users_paths.insert(entry.path);
  }
  const Variables with_lfs{{"GIT_INDEX_FILE", index}, {"GIT_LFS_SKIP_SMUDGE", "0"}};
  std::vector<std::string> moved;
  for (const IndexEntry& entry : index_of(repository_in(from.work_tree))) {
    const fs::path file = from.work_tree / entry.path;
    const fs::path users = users_files / entry.path;
    const bool is_gone = !users_paths.contains(entry.path);
    // A sparse checkout's patterns name the change's folders, and a file may have moved into them.
    if (is_gone && !entry.is_submodule() && !fs::exists(fs::symlink_status(file)))
      moved.push_back(entry.path);
    // A job may skip Git LFS at its checkout, and then pull the files that it needs.
    if (!is_lfs_pointer(file) || (!is_gone && (!fs::exists(users) || is_lfs_pointer(users)))) continue;
    fs::remove(file);
    from.ask({"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true",
              "checkout-index", "--index", "--", entry.path},
             with_lfs);
  }
  constexpr std::ptrdiff_t kPathsAtOnce = 500;
  for (auto first = moved.begin(); first != moved.end();) {
    std::vector<std::string> arguments{"checkout-index", "--ignore-skip-worktree-bits", "--"};
    const auto last = first + std::min(kPathsAtOnce, moved.end() - first);
    arguments.insert(arguments.end(), std::exchange(first, last), last);
    from.ask(arguments, {{"GIT_INDEX_FILE", index}});
  }
}

// Where the user has that submodule's objects, though the change may have moved or removed it.
std::vector<fs::path> homes_of(const Repository& from, const std::string& path, const fs::path& users_files) {
  std::vector<fs::path> homes{users_files / path / ".git"};
  if (!fs::exists(from.work_tree / ".gitmodules")) return homes;
  for (const std::string& line :
       lines_of(from.ask({"config", "--file", ".gitmodules", "--list", "-z"}), '\0')) {
    const std::string ending = ".path\n" + path;
    constexpr std::string_view kStart = "submodule.";
    if (line.starts_with(kStart) && line.ends_with(ending))
      homes.push_back(from.own_file("modules/" +
                                    line.substr(kStart.size(), line.size() - kStart.size() - ending.size())));
  }
  return homes;
}

void fetch_submodule(const Repository& from, const std::string& path) {
  // Git takes a relative address from the origin.
  const std::string origin = from.attempt({"config", "--get", "remote.origin.url"});
  const Repository copy = repository_in(from.work_tree);
  copy.ask(
      {"config", "remote.origin.url",
       origin.empty() ? from.own_file(".").lexically_normal().parent_path().parent_path().string() : origin});
  copy.ask({"--literal-pathspecs", "submodule", "update", "--quiet", "--init", "--recursive", "--checkout",
            "--", path});
}

struct Checkout {
  fs::path users_top;
  fs::path top;

  void make(const fs::path& git_dir, const std::string& commit, const fs::path& place) const {
    const Repository from{git_dir, (top / place / "").parent_path()};
    fs::create_directories(from.work_tree);
    make_repository(from, commit, from.work_tree);
    write_files(from, commit, users_top / place);
    for (const IndexEntry& entry : index_of(repository_in(from.work_tree))) {
      if (entry.is_link()) keep_outward_link(place / entry.path);
      if (entry.is_submodule() && fs::exists(from.work_tree / entry.path)) make_submodule(from, entry, place);
    }
  }

  void make_submodule(const Repository& from, const IndexEntry& entry, const fs::path& place) const {
    const fs::path users = users_top / place / entry.path;
    if (fs::is_directory(users) && fs::is_empty(users)) return;  // the user does without it too
    for (const fs::path& home : homes_of(from, entry.path, users_top / place)) {
      const Repository submodule{home, from.work_tree / entry.path};
      if (!fs::exists(home)) continue;
      if (!submodule.has(entry.object)) {
        submodule.attempt({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                           "--no-recurse-submodules", "--refmap=", "origin", entry.object});
      }
      if (submodule.has(entry.object)) {
        make(home, entry.object, place / entry.path);
        return;
      }
    }
    fetch_submodule(from, entry.path);
  }

  // A relative link that leaves the repository would lead nowhere from the copy.
  void keep_outward_link(const fs::path& link) const {
    if (!fs::is_symlink(top / link)) return;
    const fs::path target =
        (users_top / link.parent_path() / fs::read_symlink(top / link)).lexically_normal();
    if (is_within(target, users_top)) return;
    fs::remove(top / link);
    fs::create_symlink(target, top / link);
  }
};

}  // namespace

void check_out(const fs::path& repository, const std::string& commit, const fs::path& folder) {
  Checkout{repository, folder}.make(repository / ".git", commit, "");
}

std::vector<fs::path> list_files(const fs::path& work_tree, GitFiles kind) {
  if (!fs::exists(work_tree / ".git"))
    return kind == GitFiles::untracked ? std::vector<fs::path>{""} : std::vector<fs::path>{};
  const Repository repository = repository_in(work_tree);
  std::vector<fs::path> files;
  if (kind != GitFiles::tracked) {
    std::vector<std::string> arguments{"ls-files", "-z", "--others", "--exclude-standard", "--directory"};
    if (kind == GitFiles::ignored) arguments.emplace_back("--ignored");
    for (const std::string& name : lines_of(repository.ask(arguments), '\0'))
      files.emplace_back(name.ends_with('/') ? name.substr(0, name.size() - 1) : name);
  }
  for (const IndexEntry& entry : index_of(repository)) {
    if (!entry.is_submodule()) {
      if (kind == GitFiles::tracked) files.emplace_back(entry.path);
      continue;
    }
    if (!fs::is_directory(work_tree / entry.path)) continue;
    for (const fs::path& file : list_files(work_tree / entry.path, kind))
      files.push_back(file.empty() ? fs::path{entry.path} : entry.path / file);
  }
  return files;
}

}  // namespace kg::gate
