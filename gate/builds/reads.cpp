#include "builds/reads.hpp"

#include <algorithm>

#include "builds/cache.hpp"
#include "builds/differences.hpp"
#include "builds/python_environment.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// The gate's own files, apart from the packages that INSTALL has put among them.
bool is_a_work_file(const fs::path& path, const Folders& side) {
  const fs::path own = Suite{.build_dir = side.build()}.work_dir();
  return is_within(path, own) &&
         !matches((own / "python/*" / kEnvironmentFolder / "lib/*-packages*").native(), path.native());
}

// The environments that hold the shared packages are one and the same for both sides.
bool is_in_a_shared_environment(fs::path path, const Folders& side) {
  if (is_within(path, Suite{.build_dir = side.build()}.work_dir())) return false;
  for (; side.holds(path); path = path.parent_path()) {
    if (is_python_environment(path)) return true;
  }
  return false;
}

std::vector<fs::path> all_in(const std::vector<Folders>& sides) {
  const fs::path cache = cache_root();
  std::set<fs::path> all;
  for (const Folders& side : sides) {
    for (const fs::path& top : {side.repository(), side.build()}) {
      walk(top, [&](const fs::directory_entry& entry) {
        const fs::path& path = entry.path();
        if (path.filename() == ".git" || path.filename() == "CMakeFiles" || path == cache) return false;
        if (entry.is_directory() && !side.is_in_build(path) && is_python_environment(path)) return false;
        return all.insert(path).second;
      });
    }
  }
  return {all.begin(), all.end()};
}

// Python opens a module's compiled form in its place.
fs::path source_of(const fs::path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

std::set<fs::path> names_in(const fs::path& folder) {
  std::set<fs::path> names;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator{folder, absent}) names.insert(entry.filename());
  names.erase("__pycache__");
  return names;
}

}  // namespace

ReadWatch::ReadWatch(std::vector<Folders> sides) : sides_(std::move(sides)), watch_(all_in(sides_)) {}

Reads ReadWatch::finish(const Reads& interpreters) {
  const auto add = [&](const fs::path& spelled, std::set<std::string>& paths) {
    std::error_code unreadable;
    bool is_new = false;
    // A link counts, and so does what it leads to.
    for (const fs::path& path : {fs::weakly_canonical(spelled.parent_path(), unreadable) / spelled.filename(),
                                 fs::weakly_canonical(spelled, unreadable)}) {
      const fs::path file = source_of(path);
      const auto counts = [&](const Folders& side) {
        return side.holds(file) && !is_a_work_file(file, side) && !is_in_a_shared_environment(file, side);
      };
      if (file.filename() != "__pycache__" && std::ranges::any_of(sides_, counts))
        is_new = paths.insert(file).second || is_new;
    }
    return is_new;
  };
  const std::set<fs::path>& watched = watch_.opened();
  Reads reads;
  for (const std::string& path : interpreters.opened) add(path, reads.opened);
  for (const std::string& path : interpreters.sought) add(path, reads.sought);
  for (const fs::path& path : watched) {
    // Python reads the .pth files before it can record anything.
    if (add(path, reads.opened) && !fs::is_directory(path) && path.extension() != ".pth")
      reads.has_unseen_searches = true;
  }
  return reads;
}

fs::path first_difference(const Reads& reads, const Folders& base, const Folders& changed,
                          const std::vector<std::string>& sources) {
  std::error_code absent;
  for (const fs::path name : sources) {
    const bool is_in_both = fs::exists(fs::symlink_status(base.repository() / name, absent)) &&
                            fs::exists(fs::symlink_status(changed.repository() / name, absent));
    if (is_in_both) continue;
    // The folder whose list of names is another.
    fs::path folder = name.parent_path();
    while (!folder.empty() && !(fs::is_directory(base.repository() / folder, absent) &&
                                fs::is_directory(changed.repository() / folder, absent)))
      folder = folder.parent_path();
    const fs::path listed = folder.empty() ? base.repository() : base.repository() / folder;
    if (reads.has_unseen_searches || reads.opened.contains(listed)) return changed.repository() / name;
  }
  for (const fs::path theirs : reads.opened) {
    fs::path ours = base.moved(theirs, changed);
    if (!base.holds(theirs)) return ours;  // the base has used a file of the change's
    // What a build has made is in no list of sources. The build's top holds what a run leaves.
    const bool lists_another =
        base.is_in_build(theirs) && theirs != base.build() && names_in(ours) != names_in(theirs);
    if (lists_another || differs(ours, theirs)) return ours;
  }
  for (const fs::path theirs : reads.sought) {
    fs::path ours = base.moved(theirs, changed);
    if (theirs.filename() != ".git" && fs::status(ours, absent).type() != fs::status(theirs, absent).type())
      return ours;
  }
  return {};
}

}  // namespace kg::gate
