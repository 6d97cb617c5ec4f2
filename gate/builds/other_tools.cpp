#include "builds/other_tools.hpp"

#include "builds/cache.hpp"
#include "builds/checkout.hpp"
#include "builds/environment.hpp"
#include "builds/local_files.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// The objects, libraries and programs in the checkout and the build that are neither tracked nor CMake's.
std::set<fs::path> leftovers(const Suite& suite, const Folders& folders) {
  const std::set<fs::path> cmakes = BuildGraph{folders.build()}.outputs();
  const fs::path cache = cache_root();
  std::set<fs::path> found;
  const auto visit = [&](const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    if (entry.is_symlink() || cmakes.contains(path)) return false;
    if (entry.is_regular_file() && is_compiled(path)) found.insert(path);
    std::error_code absent;
    // Ninja, which Meson uses, knows the commands that made its files.
    const bool is_ninjas = path != folders.build() && fs::exists(path / ".ninja_log", absent);
    return !is_ninjas && path != cache && path != suite.work_dir() && path != suite.dependency_dir &&
           path.filename() != "CMakeFiles" && !is_python_environment(path);
  };
  for (const GitFiles kind : {GitFiles::ignored, GitFiles::untracked}) {
    for (const fs::path& name : list_files(folders.repository(), kind))
      walk(folders.repository() / name, visit);
  }
  if (!is_within(folders.build(), folders.repository())) walk(folders.build(), visit);
  return found;
}

std::string state_of(const Program& program, const Folders& folders, std::set<fs::path> files) {
  for (const fs::path& name : list_files(folders.repository(), GitFiles::tracked))
    files.insert(folders.repository() / name);
  std::string all = join(program.build, "\n") + build_variables({"MAKEFLAGS"});
  for (const fs::path& file : files) all += file.string() + stamp_of(file);
  return digest(all);
}

// Makes files look older than any source, and gives those that are not written meanwhile their times back.
class Backdated {
 public:
  explicit Backdated(const std::set<fs::path>& files) {
    for (const fs::path& file : files) {
      std::error_code refused;
      const fs::file_time_type time = fs::last_write_time(file, refused);
      if (!refused) fs::last_write_time(file, long_ago_, refused);
      if (!refused) times_[file] = time;
    }
  }
  ~Backdated() {
    for (const auto& [file, time] : times_) {
      std::error_code gone;
      if (fs::last_write_time(file, gone) == long_ago_) fs::last_write_time(file, time, gone);
    }
  }
  Backdated(const Backdated&) = delete;
  Backdated& operator=(const Backdated&) = delete;

 private:
  fs::file_time_type long_ago_ =
      std::chrono::file_clock::from_sys(std::chrono::sys_seconds{std::chrono::years{29}});
  std::map<fs::path, fs::file_time_type> times_;
};

}  // namespace

// Make goes by times alone. It keeps an object that was compiled with other flags, by hand or before the
// Makefile changed, while the base is compiled anew. So objects are trusted only if nothing has changed since
// this command made them.
Exit run_build_command(const Suite& suite, const Program& program, Command how) {
  const Folders folders{suite};
  const fs::path record = suite.work_dir() / "programs" / program.name / "built";
  const std::set<fs::path> before = leftovers(suite, folders);
  const bool is_current = bytes_if_present(record) == state_of(program, folders, before);
  discard_file(record);
  how.arguments = program.build;
  Exit exit = [&] {
    const RunPeriod period{suite};  // what it makes is no input for a base
    const Backdated backdated{is_current ? std::set<fs::path>{} : before};
    return execute(how);
  }();
  if (exit.ok()) write_file(record, state_of(program, folders, leftovers(suite, folders)));
  return exit;
}

}  // namespace kg::gate
