#include "builds/local_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "builds/cache.hpp"
#include "builds/checkout.hpp"
#include "store/presets.hpp"
#include "support/git.hpp"
#include "support/signals.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestCopiedFolder = std::uintmax_t{1} << 30U;
constexpr std::size_t kMostCopiedFiles = 20'000;

// The paths in the checkout and the build that our environment names, or an option for which `counts` holds.
std::vector<fs::path> named_paths(const Folders& folders,
                                  const std::function<bool(const std::string&)>& counts) {
  std::vector<std::string> values;
  for (const auto& [name, entry] : read_cache(folders.build())) {
    // A toolchain file comes with others beside it, and may be named from the build.
    const fs::path toolchain = name == "CMAKE_TOOLCHAIN_FILE" ? folders.build() / entry.value : "";
    if (counts(name))
      values.push_back(fs::is_regular_file(toolchain) ? toolchain.parent_path().string() : entry.value);
  }
  for (const auto& [name, value] : all_settings()) {
    if (name != "PWD" && name != "OLDPWD" && counts(name)) values.push_back(value);
  }
  std::vector<fs::path> paths;
  for (const std::string& value : values) {
    for (const fs::path& path : paths_in(folders.resolved(value))) {
      if (folders.holds(path)) paths.push_back((folders.real(path) / "").lexically_normal().parent_path());
    }
  }
  return paths;
}

// It is before any source's, so that a build takes no copy for its own finished work.
fs::file_time_type time_of_a_copy() {
  using namespace std::chrono;
  return file_clock::from_sys(sys_seconds{sys_days{2000y / 1 / 1}});
}

}  // namespace

std::string stamp_of(const fs::path& file) {
  std::error_code absent;
  if (fs::is_symlink(file, absent)) return "link to " + fs::read_symlink(file).string();
  if (!fs::is_regular_file(file, absent)) return "no file";
  return fmt::format("{} {}", fs::file_size(file, absent),
                     fs::last_write_time(file, absent).time_since_epoch().count());
}

void date_as_a_copy(const fs::path& file) {
  fs::last_write_time(file, time_of_a_copy());
}

bool is_untouched_copy(const fs::path& file) {
  std::error_code absent;
  return fs::last_write_time(file, absent) == time_of_a_copy();
}

void walk(const fs::path& path, const std::function<bool(const fs::directory_entry&)>& visit) {
  throw_if_cancelled();
  std::error_code unreadable;
  const fs::directory_entry entry{path, unreadable};
  if (!fs::exists(entry.symlink_status(unreadable)) || !visit(entry) || entry.is_symlink() ||
      !entry.is_directory())
    return;
  for (const fs::directory_entry& inner : fs::directory_iterator{path, unreadable}) walk(inner, visit);
}

bool is_python_environment(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "pyvenv.cfg", unreadable) || fs::exists(folder / "conda-meta", unreadable);
}

bool is_compiled(const fs::path& file) {
  const std::string start = start_of(file, 4);
  return start == "\177ELF" || start == "!<ar";
}

LocalFiles::LocalFiles(const Suite& suite, const Folders& folders, const BuildGraph& graph)
    : suite_(suite), folders_(folders), cache_(cache_root()) {
  for (const fs::path& file : built_files(suite, graph)) outputs_.insert(folders.real(file));
  if (!suite.dependency_dir.empty()) outputs_.insert(fs::weakly_canonical(suite.dependency_dir));

  for (const fs::path& path : list_files(folders.repository(), GitFiles::ignored)) {
    if (!folders.is_in_build(folders.repository() / path)) add_input(folders.repository() / path);
  }
  // What was installed there before is a dependency, and the other build installs its own over the rest.
  if (const auto prefix = folders.outputs().find("CMAKE_INSTALL_PREFIX");
      prefix != folders.outputs().end() && !folders.is_in_build(prefix->second) &&
      !is_too_large(prefix->second))
    add_input(prefix->second);
  // Without the environment that is active, CMake would find another Python.
  if (const std::string active = setting("VIRTUAL_ENV"); !active.empty())
    essential_.insert(folders.real(folders.resolved(active)));
  for (const auto& [name, entry] : read_cache(folders.build())) {
    if (name == "CMAKE_TOOLCHAIN_FILE") essential_.insert(folders.real(entry.value).parent_path());
  }
  essential_.erase(folders.repository());
  add_inputs_in_build();
  add_user_presets();
  add_untracked();
}

// A job often unpacks a dependency into its checkout without ignoring it. An option or a variable names it
// then.
void LocalFiles::add_untracked() {
  const std::vector<fs::path> named = named_paths(folders_, [](const std::string&) { return true; });
  const fs::path& top = folders_.repository();
  const std::vector<fs::path> untracked = list_files(top, GitFiles::untracked);
  // After a move that git has not been told of, the named folder is the change's code.
  const bool has_lost_files = !untracked.empty() && !try_git(top, {"ls-files", "--deleted"}).empty();
  for (const fs::path& name : untracked) {
    walk(name.empty() ? top : top / name, [&](const fs::directory_entry& entry) {
      const fs::path& path = entry.path();
      if (is_left_out(path) || copied_.contains(path) || shared_.contains(path) ||
          made_by_runs_.contains(path))
        return false;
      const bool is_named = path != top && !is_within(folders_.build(), path) &&
                            std::ranges::any_of(named, [&, &folder = path](const fs::path& file) {
                              return is_within(file, folder);
                            });
      std::error_code dangling;
      const bool leads_outside = entry.is_symlink() && !folders_.holds(fs::weakly_canonical(path, dangling));
      if (is_python_environment(path) || leads_outside || (is_named && !has_lost_files)) {
        add_essential(path);
        return false;
      }
      if (entry.is_symlink() || entry.is_regular_file()) added_.push_back(path);
      return true;
    });
  }
}

// Conan writes its toolchain, its presets and its packages' files into the build folder before CMake runs.
void LocalFiles::add_inputs_in_build() {
  const auto is_the_users = [&](const std::string& name) {
    return name == "CMAKE_TOOLCHAIN_FILE" || name == "CMAKE_PREFIX_PATH" || name == "CMAKE_MODULE_PATH" ||
           (std::ranges::count(suite_.given, name) != 0 && !folders_.outputs().contains(name));
  };
  std::error_code absent;
  for (const fs::path& path : named_paths(folders_, is_the_users)) {
    if (!folders_.is_in_build(path)) {
      if (fs::is_regular_file(path, absent)) essential_.insert(path);
      continue;
    }
    if (path != folders_.build()) {
      if (!holds_any(path, outputs_)) add_essential(path);
      continue;
    }
    for (const fs::directory_entry& file : fs::directory_iterator{path, absent}) {
      const std::string name = file.path().filename();
      if (name.ends_with(".cmake") && !name.starts_with("CTest") && !name.starts_with("CPack"))
        add_essential(file);
    }
  }
  // Without a network, the fetched sources are all there is.
  if (const std::string offline = read_cache(folders_.build())["FETCHCONTENT_FULLY_DISCONNECTED"].value;
      is_true(offline)) {
    for (const fs::directory_entry& folder :
         fs::directory_iterator{folders_.real(suite_.dependency_dir), absent}) {
      if (folder.path().string().ends_with("-src")) add_essential(folder);
    }
  }
}

// With the files that they include, which may lie in any build.
void LocalFiles::add_user_presets() {
  for (const fs::path& spelled : read_presets(suite_.source_dir, "").files) {
    const fs::path file = folders_.real(spelled);
    if (!folders_.holds(file) || !fs::exists(file)) continue;
    const bool is_tracked = !try_git(file.parent_path(), {"ls-files", "--", file.filename()}).empty();
    if (!is_tracked && file != folders_.real(suite_.source_dir / "CMakePresets.json")) add_essential(file);
  }
}

void LocalFiles::add_essential(const fs::path& path) {
  essential_.insert(path);
  add_input(path);
}

bool LocalFiles::is_essential(const fs::path& input) const {
  for (fs::path path = input; path.has_relative_path(); path = path.parent_path()) {
    if (essential_.contains(path)) return true;
  }
  return shared_.contains(input);
}

void LocalFiles::add_input(const fs::path& path) {
  std::error_code dangling;
  // A build may write through a link to a scratch disk.
  if (const fs::path target = fs::canonical(path, dangling);
      fs::is_symlink(path) && !is_left_out(path) && fs::is_directory(target) &&
      folders_.holds(fs::canonical(path.parent_path())) && !folders_.holds(target) && !holds_ours(target) &&
      !is_python_environment(target) && !is_too_large(target)) {
    followed_.insert(path);
    copied_.insert(path);
    for (const fs::directory_entry& inner : fs::directory_iterator{path, dangling}) add_input(inner);
    return;
  }
  walk(path, [&](const fs::directory_entry& entry) {
    const fs::path& file = entry.path();
    if (is_left_out(file) || shared_.contains(file)) return false;
    if (periods_.saw_creation_of(file)) {
      made_by_runs_.insert(file);
      return false;
    }
    if (!entry.is_symlink() && !entry.is_directory() && !entry.is_regular_file()) return false;
    bool is_shared = false;
    if (!entry.is_symlink() && entry.is_directory()) {
      const bool is_environment = is_python_environment(file);
      // Below a folder that was small enough, every folder is. A conda environment only works where it was
      // made.
      const bool is_first = file == path || is_environment || holds_ours(file.parent_path());
      is_shared = !holds_ours(file) &&
                  (fs::exists(file / "conda-meta", dangling) || (is_first && is_too_large(file)));
    } else if (!entry.is_symlink()) {
      is_shared =
          access(file.c_str(), R_OK) != 0 || (entry.file_size() > kLargestCopiedFile && !is_compiled(file));
    }
    (is_shared ? shared_ : copied_).insert(file);
    return !is_shared;
  });
}

bool LocalFiles::holds_ours(const fs::path& folder) const {
  return holds_any(folder, outputs_) || is_within(folders_.build(), folder) ||
         is_within(folders_.repository(), folder) || is_within(cache_, folder);
}

bool LocalFiles::is_left_out(const fs::path& path) const {
  const std::string name = path.filename();
  if (path == cache_ || path == periods_folder_ || path == suite_.work_dir() || outputs_.contains(path) ||
      name == "__pycache__" || name == "CMakeFiles")
    return true;
  std::error_code unreadable;
  // A build's own records name the folder that it was made in.
  if (name == "CMakeCache.txt" || name == "build.ninja" || name == "Makefile" || name.starts_with(".ninja_"))
    return fs::exists(path.parent_path() / "CMakeCache.txt", unreadable);
  // So do Meson's, and Bazel's links lead to what was built from this checkout.
  if (fs::exists(path / "meson-private", unreadable) ||
      (name.starts_with("bazel-") && fs::is_symlink(path, unreadable)))
    return true;
  // This build, or another of the same project.
  return fs::exists(Suite{.build_dir = path}.manifest(), unreadable) &&
         !is_within(fs::weakly_canonical(suite_.source_dir), path);
}

bool LocalFiles::is_too_large(const fs::path& folder) const {
  std::size_t files = 0;
  std::uintmax_t bytes = 0;
  const auto is_over = [&] { return files > kMostCopiedFiles || bytes > kLargestCopiedFolder; };
  walk(folder, [&](const fs::directory_entry& entry) {
    if (is_over() || is_left_out(entry) || (entry.path() != folder && is_python_environment(entry)))
      return false;
    ++files;
    if (!entry.is_symlink() && entry.is_regular_file() &&
        (entry.file_size() <= kLargestCopiedFile || is_compiled(entry)))
      bytes += entry.file_size();
    return true;
  });
  return is_over();
}

std::vector<fs::path> LocalFiles::give_to(const Folders& other, Stamps& given, Which which,
                                          const std::set<std::string>& withheld) const {
  std::vector<fs::path> changed;
  std::erase_if(given, [&](const auto& item) {
    if (copied_.contains(item.first) || shared_.contains(item.first)) return false;
    std::error_code not_empty;
    fs::remove(folders_.moved(item.first, other), not_empty);
    changed.emplace_back(item.first);
    return true;
  });
  for (const std::set<fs::path>* files : {&copied_, &shared_}) {
    for (const fs::path& file : *files) {
      throw_if_cancelled();
      if (withheld.contains(file) || (which == Which::essential && !is_essential(file))) continue;
      const fs::path counterpart = folders_.moved(file, other);
      std::error_code absent;
      const fs::file_status status = fs::symlink_status(counterpart, absent);
      const bool is_known = given.contains(file);
      // The other commit may track that path, or have a link on the way to it.
      if ((!is_known && fs::exists(status)) || !fs::exists(fs::symlink_status(file, absent))) continue;
      const std::string stamp = (files == &shared_ ? "shared " : "") + stamp_of(file);
      const bool is_intact =
          fs::exists(status) && (!fs::is_regular_file(status) || is_untouched_copy(counterpart));
      if (is_known && is_intact && given.at(file) == stamp) continue;
      if (!other.holds(fs::weakly_canonical(counterpart.parent_path(), absent))) continue;
      fs::create_directories(counterpart.parent_path(), absent);
      if (!fs::is_directory(counterpart.parent_path())) continue;
      if (copy(file, other) && is_known) changed.push_back(file);
      given[file] = stamp;
    }
  }
  return changed;
}

bool LocalFiles::copy(const fs::path& original, const Folders& other) const {
  const fs::path counterpart = folders_.moved(original, other);
  if (shared_.contains(original) || !fs::is_regular_file(fs::symlink_status(original))) {
    fs::remove_all(counterpart);
    if (shared_.contains(original)) {
      fs::create_symlink(original, counterpart);
    } else if (fs::is_symlink(original) && !followed_.contains(original)) {
      const fs::path target = (original.parent_path() / fs::read_symlink(original)).lexically_normal();
      fs::create_symlink(folders_.moved(folders_.resolved(target), other), counterpart);
    } else {
      fs::create_directory(counterpart);
    }
    return true;
  }
  const fs::path draft = counterpart.string() + ".kernelgate";
  fs::copy_file(original, draft, fs::copy_options::overwrite_existing);
  fs::permissions(draft, fs::perms::owner_write, fs::perm_options::add);
  // A file of settings may name the checkout, and must then name the other one.
  if (const std::string text = fs::file_size(draft) <= kLargestTextFile ? read_file(draft) : "";
      text.find('\0') == std::string::npos) {
    if (const std::string moved = folders_.moved(text, other); moved != text) write_file(draft, moved);
  }
  const bool is_same =
      fs::is_regular_file(fs::symlink_status(counterpart)) && have_same_bytes(draft, counterpart);
  date_as_a_copy(draft);
  // Python knows its compiled files by their sources' dates and sizes, and every copy has one date.
  if (!is_same && counterpart.extension() == ".py") fs::remove_all(counterpart.parent_path() / "__pycache__");
  fs::remove_all(counterpart);
  fs::rename(draft, counterpart);
  return !is_same;
}

}  // namespace kg::gate
