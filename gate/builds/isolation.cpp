#include "builds/isolation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "builds/cache.hpp"
#include "builds/checkout.hpp"
#include "builds/derived_inputs.hpp"
#include "model/text.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFollowTheBuild =
    "Make that path follow the build folder, or let a cache variable name its folder.";

fs::file_time_type time_of(const fs::path& file) {
  std::error_code absent;
  return fs::last_write_time(file, absent);
}

// What both builds reach, and one might write to.
std::set<fs::path> shared_places(const Workspace& own) {
  std::set<fs::path> places = own.local.shared();
  std::set<fs::path> named = own.graph.named_by_custom_steps();
  if (std::ranges::count(own.suite.given, "CMAKE_INSTALL_PREFIX") != 0)
    named.insert(read_cache(own.folders.build())["CMAKE_INSTALL_PREFIX"].value);
  for (const fs::path& path : named) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    const bool is_the_systems = real.parent_path() == "/" ||
                                std::ranges::any_of(std::array{"/usr", "/dev", "/proc", "/sys"},
                                                    [&](const char* top) { return is_within(real, top); });
    if (!absent && !is_the_systems && !own.folders.holds(real) &&
        !is_within(own.folders.repository(), real) && !is_within(cache_root(), real))
      places.insert(real);
  }
  return places;
}

// Such as ccache's, which both builds may write to.
bool is_a_cache(const fs::directory_entry& entry) {
  std::error_code absent;
  return entry.is_directory(absent) && (entry.path().filename().string().find("cache") != std::string::npos ||
                                        fs::exists(entry.path() / "CACHEDIR.TAG", absent));
}

// The gate's own files, which it uses for both sides.
bool is_the_gates(const fs::path& path, const Folders& folders) {
  static const fs::path program = own_program();
  static const fs::path helpers = helpers_folder();
  const fs::path name = path.filename();
  return path == program || is_within(path, helpers) || path == folders.build() / "kernelgate" ||
         path == folders.build() / "Testing" || name == "CMakeFiles" || name == ".git" ||
         name == "__pycache__";
}

void add_built_files(const Folders& own, const Folders& other, const LocalFiles& local,
                     std::set<fs::path>& files) {
  std::set<fs::path> places;
  if (own.is_in_build(own.build())) places.insert(own.build());
  for (const auto& [option, folder] : own.outputs()) places.insert(folder);
  for (const fs::path& output : local.outputs()) {
    if (own.holds(output) && !own.is_in_build(output)) places.insert(output);
  }
  for (const fs::path& place : places) {
    if (place != own.build() && own.is_in_build(place)) continue;
    walk(place, [&](const fs::directory_entry& entry) {
      if (is_the_gates(entry, own) || local.shared().contains(entry) || is_python_environment(entry))
        return false;
      if (!entry.is_symlink() && entry.is_regular_file() && differs(entry, own.moved(entry.path(), other)))
        files.insert(entry);
      return true;
    });
  }
  // What a step unknown to Ninja builds in the work tree, the other build has written over its copy.
  for (const fs::path& file : local.copied()) {
    std::error_code absent;
    const fs::path counterpart = own.moved(file, other);
    if (fs::is_regular_file(fs::symlink_status(counterpart, absent)) && !is_the_gates(file, own) &&
        differs(file, counterpart))
      files.insert(file);
  }
}

// Nothing reports the search for a file that is not there. But what looks for it in the wrong checkout opens
// its neighbours there instead.
void add_neighbours_of_absent_files(const Folders& side, const std::vector<fs::path>& sources,
                                    std::set<fs::path>& files) {
  std::set<fs::path> folders;
  for (const fs::path& source : sources) {
    std::error_code absent;
    if (fs::exists(side.repository() / source, absent)) continue;
    fs::path folder = source.parent_path();
    while (!folder.empty() && !fs::is_directory(side.repository() / folder, absent))
      folder = folder.parent_path();
    folders.insert(folder);
  }
  if (folders.empty()) return;
  for (const fs::path& file : list_files(side.repository(), GitFiles::tracked)) {
    if (folders.contains(file.parent_path()) && !fs::is_symlink(side.repository() / file))
      files.insert(side.repository() / file);
  }
}

std::vector<std::string> files_to_watch(const Folders& side, const std::vector<fs::path>& sources,
                                        std::set<fs::path> files) {
  for (const fs::path& source : sources) files.insert(side.repository() / source);
  add_neighbours_of_absent_files(side, sources, files);
  std::vector<std::string> found;
  for (const fs::path& file : files) {
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) continue;
    // Opening a link shows as opening its target, which both sides may use if it lies outside.
    const fs::path real = fs::is_symlink(file) ? fs::canonical(file) : file;
    if (side.holds(real)) found.push_back(real);
  }
  return found;
}

}  // namespace

UnchangedFiles::UnchangedFiles(const Workspace& own, bool thorough)
    : overwritten_(own.suite.work_dir() / "overwritten") {
  // A build tool takes such a file for the change's, and does not make it again.
  if (const std::vector<std::string> last = lines_of(bytes_if_present(overwritten_), '\0');
      last.size() == 2 && stamp_of(last.front()) == last.back())
    throw IsolationError{fmt::format("{} is still as a base's build has written it.", last.front()),
                         "Delete it, and configure and build the change anew."};
  const auto note = [&](const fs::path& file) { times_.emplace(file, time_of(file)); };
  std::ranges::for_each(own.local.outputs(), note);
  std::ranges::for_each(own.local.shared(), note);
  // The user may edit the sources meanwhile.
  for (const fs::path& file : own.graph.inputs()) {
    if (!is_within(own.folders.real(file), own.folders.repository())) note(file);
  }
  for (const Program& program : own.suite.programs) {
    if (!is_within(own.folders.real(program.command.front()), own.folders.repository()))
      note(program.command.front());
  }
  for (const fs::path& place : thorough ? shared_places(own) : std::set<fs::path>{}) {
    constexpr std::size_t kMostFiles = 200'000;
    walk(place, [&, count = std::size_t{0}](const fs::directory_entry& entry) mutable {
      if (++count > kMostFiles || is_a_cache(entry)) return false;
      note(entry);
      return true;
    });
  }
  // Two builds may add to one folder, such as a cache.
  std::erase_if(times_, [](const auto& item) {
    std::error_code absent;
    return !fs::is_regular_file(item.first, absent);
  });
}

void UnchangedFiles::require(const std::string& commit) const {
  for (const auto& [file, time] : times_) {
    if (time_of(file) == time) continue;
    if (fs::exists(file)) write_file(overwritten_, file.string() + '\0' + stamp_of(file));
    throw IsolationError{fmt::format("{}, which the change's build uses, was written while {} was built.",
                                     file.string(), commit),
                         std::string{kFollowTheBuild} + " Then build the change anew."};
  }
}

std::vector<fs::path> files_a_build_must_not_open(const Workspace& own, const Folders& other,
                                                  const std::vector<fs::path>& sources) {
  std::set<fs::path> built;
  for (const fs::path& output : own.local.outputs()) {
    if (own.folders.holds(output) && !is_the_gates(output, own.folders)) built.insert(output);
  }
  std::erase_if(built, [&](const fs::path& file) { return own.folders.moved(file, other) == file; });
  return with_python_caches(files_to_watch(own.folders, sources, built));
}

Isolation isolation_between(const Workspace& own, const Folders& other,
                            const std::vector<fs::path>& sources) {
  std::set<fs::path> ours;
  if (own.folders.build() != other.build()) add_built_files(own.folders, other, own.local, ours);
  std::set<fs::path> theirs;
  for (const fs::path& file : ours) {
    if (const fs::path counterpart = own.folders.moved(file, other); counterpart != file)
      theirs.insert(counterpart);
  }
  std::erase_if(ours, [&](const fs::path& file) { return own.folders.moved(file, other) == file; });
  Isolation isolation{.changed = files_to_watch(own.folders, sources, ours),
                      .base = files_to_watch(other, sources, theirs),
                      .sources = {sources.begin(), sources.end()}};
  for (const auto& [input, source] : inputs_made_from(sources, own, other))
    isolation.derived[own.folders.moved(input, other)] = source;
  return isolation;
}

void require_own_dependencies(const Workspace& own, const Suite* base) {
  const fs::path& folder = own.suite.dependency_dir;
  if (folder.empty()) return;
  const bool is_shared =
      base == nullptr ? !has_mark(own.folders.marked(folder)) : base->dependency_dir == folder;
  if (!is_shared || !fs::exists(folder)) return;
  throw IsolationError{
      fmt::format("The project makes every build fetch its dependencies into {}, so the base would replace "
                  "the change's.",
                  folder.string()),
      "Give FETCHCONTENT_BASE_DIR on the command line, in a preset or as a cache variable without FORCE."};
}

void require_own_outputs(const Workspace& own, const Suite& base, const BuildGraph& graph,
                         const std::string& commit) {
  const fs::path cache = cache_root();
  for (const fs::path& output : built_files(base, graph)) {
    std::error_code unreadable;
    // By its folder, since a link in the file's own place is replaced and not followed.
    const fs::path file = fs::weakly_canonical(output.parent_path(), unreadable) / output.filename();
    if (is_within(file, cache) || (!own.folders.holds(file) && !own.local.outputs().contains(output)))
      continue;
    throw IsolationError{
        fmt::format("The build of {} would write {}, which belongs to the change.", commit, file.string()),
        kFollowTheBuild};
  }
}

std::vector<fs::path> with_python_caches(const std::vector<std::string>& files) {
  std::vector<fs::path> all{files.begin(), files.end()};
  std::map<fs::path, std::set<std::string>> modules;  // by their cache's folder
  for (const fs::path& file : all) {
    if (file.extension() == ".py") modules[file.parent_path() / "__pycache__"].insert(file.stem());
  }
  for (const auto& [folder, names] : modules) {
    std::error_code absent;
    for (const fs::directory_entry& cached : fs::directory_iterator{folder, absent}) {
      const std::string name = cached.path().filename();
      if (names.contains(name.substr(0, name.find('.')))) all.push_back(cached);
    }
  }
  return all;
}

IsolationError opened_the_changes_file(const std::string& who, const fs::path& file) {
  return {fmt::format("{} opened {}, which is the change's. So it may be compared with itself.", who,
                      file.string()),
          "Reach that file from the program's own folder, an argument or a variable, and not by a fixed "
          "path. Let nothing else use the checkout during the run."};
}

IsolationError opened_the_bases_file(const std::string& who, const fs::path& file) {
  return {fmt::format("{} opened {}, which is the base's. So it may be compared with itself.", who,
                      file.string()),
          "The base's build or run may have installed itself for the whole machine. Undo that, and keep it "
          "inside the build folder."};
}

IsolationError used_what_the_change_made(const std::string& who, const fs::path& input,
                                         const fs::path& source) {
  return {fmt::format("{} used {}, which git ignores and which seems to be made from the change's {}. So it "
                      "may be compared with itself.",
                      who, input.string(), source.string()),
          "Let CMake make that file, or BUILD or INSTALL, so that the base makes its own."};
}

IsolationError keeps_an_old_default(const Workspace& own, const std::string& option) {
  return {fmt::format("The change gives {} a new default, but this build folder has kept the old one. So "
                      "that part of the change would not be judged.",
                      option),
          fmt::format("Take the new default: cmake -U {0} {1}. To keep the value, give it with -D{0}.",
                      shell_word(option), shell_word(own.suite.build_dir))};
}

}  // namespace kg::gate
