#include "builds/packs/packing.hpp"

#include <algorithm>
#include <array>

#include "builds/cache.hpp"
#include "builds/checkout.hpp"
#include "builds/local_files.hpp"
#include "builds/packs/architectures.hpp"
#include "builds/packs/libraries.hpp"
#include "formats/pack.hpp"
#include "model/text.hpp"
#include "store/suite.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// The files of a checkout and its build that a run may need.
class Contents {
 public:
  Contents(const Suite& suite, fs::path archive)
      : suite_(suite), folders_(suite), archive_(std::move(archive)) {
    for (const fs::path& name : list_files(folders_.repository(), GitFiles::tracked))
      tracked_.insert(folders_.repository() / name);
    for (const std::string& object : suite.objects) gated_objects_.insert(fs::weakly_canonical(object));
  }

  void add_to(std::set<fs::path>& all, std::set<fs::path>& generated, Pack& pack) const {
    std::set<fs::path> tops{folders_.repository(), folders_.build()};
    for (const auto& [option, folder] : folders_.outputs()) tops.insert(folder);
    for (const fs::path& top : tops) {
      walk(top, [&](const fs::directory_entry& entry) {
        if (!holds_any(entry, tracked_) && !tops.contains(entry) && is_left_out(entry)) return false;
        all.insert(entry);
        if (!tracked_.contains(entry) && (entry.is_symlink() || entry.is_regular_file()))
          generated.insert(entry);
        return true;
      });
    }
    for (const auto& [name, real] : folders_.spellings()) pack.folders.push_back({name, real});
    pack.builds.push_back({folders_.build(), folders_.repository(), describe_commit(suite_)});
  }

 private:
  [[nodiscard]] bool is_left_out(const fs::directory_entry& entry) const {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if (is_within(folders_.build(), path)) return false;
    if (path == archive_ || path == cache_ || path == run_periods_folder() || name == "__pycache__" ||
        name == ".git" || (!entry.is_symlink() && !entry.is_directory() && !entry.is_regular_file()))
      return true;
    // Only a build reads these, and they may hold a secret that it was given.
    constexpr std::array kOfTheBuild{"CMakeCache.txt",        "*.ninja",        ".ninja_*",
                                     "compile_commands.json", "flags.make",     "CMakeConfigureLog.yaml",
                                     "CMakeOutput.log",       "CMakeError.log", "*.o.d"};
    if (std::ranges::any_of(kOfTheBuild, [&](const char* pattern) { return matches(pattern, name); }))
      return true;
    // The resource gate needs its targets' objects, and the device links, which have a log.
    if (name.ends_with(".o")) return !gated_objects_.contains(path) && !fs::exists(path.string() + ".ptxas");
    if (name.ends_with(".a") || path == folders_.build() / "Testing" || path == suite_.work_dir() / "results")
      return true;
    if (folders_.is_in_build(path) || is_within(path, suite_.work_dir())) return false;
    if (is_python_environment(path) || fs::exists(Suite{.build_dir = path}.manifest())) return true;
    // A hidden file that git does not track, such as .env, is the machine's, unless a build has made it.
    const bool is_hidden = matches("*/.*", '/' + path.lexically_relative(folders_.repository()).string());
    return is_hidden && is_within(path, folders_.repository()) && entry.is_regular_file() &&
           !entry.is_symlink() && !is_compiled(path) && !periods_.saw_creation_of(path);
  }

  const Suite& suite_;
  Folders folders_;
  fs::path archive_;
  fs::path cache_ = cache_root();
  RunPeriods periods_{suite_};
  std::set<fs::path> tracked_;
  std::set<fs::path> gated_objects_;
};

// A runner that lacks one of them gets this copy. The C library, the driver and large ones such as cuBLAS
// must be its own.
void copy_system_libraries(const std::set<fs::path>& generated, const fs::path& folder, Pack& pack) {
  constexpr std::array kRunnersOwn{"libc.so*",       "libm.so*",    "libdl.so*",  "librt.so*",
                                   "libpthread.so*", "libcuda.so*", "libnvidia-*"};
  constexpr std::uintmax_t kLargestBytes = std::uintmax_t{16} << 20U;
  fs::create_directory(folder);
  for (const auto& library : libraries_of({generated.begin(), generated.end()}).files) {
    const auto& [name, file] = library;
    const auto is_it = [&](const char* pattern) { return matches(pattern, library.first); };
    if (file.empty() || generated.contains(fs::canonical(file)) || std::ranges::any_of(kRunnersOwn, is_it))
      continue;
    pack.libraries.insert(name);
    if (fs::file_size(file) <= kLargestBytes) fs::copy_file(file, folder / fs::path{name}.filename());
  }
}

std::string list_of(const std::set<fs::path>& files) {
  std::string list;
  for (const fs::path& file : files) list += file.relative_path().string() + '\0';
  return list;
}

}  // namespace

void write_pack(const fs::path& file, const std::vector<Suite>& builds, Pack pack) {
  const fs::path archive = fs::weakly_canonical(fs::absolute(file));
  std::set<fs::path> all;
  std::set<fs::path> generated;
  for (const Suite& suite : builds) Contents{suite, archive}.add_to(all, generated, pack);
  pack.processor = processor();
  pack.architectures = architectures_of(builds.front(), BuildGraph{builds.front().build_dir});

  const TemporaryFolder folder;
  copy_system_libraries(generated, folder.path() / kPackedLibraries, pack);
  write_file(folder.path() / kPackManifest, format_pack(pack));
  write_file(folder.path() / kGeneratedFiles, list_of(generated));
  write_file(folder.path() / "list", list_of(all));
  fs::create_directories(archive.parent_path());
  const fs::path draft = archive.parent_path() / ('.' + archive.filename().string() + ".part");
  const Exit exit =
      execute({.arguments = {"tar", "--create", "--force-local", "--file", draft,
                             "--use-compress-program=gzip -1", "--hard-dereference", "--directory",
                             folder.path(), kPackManifest, kGeneratedFiles, kPackedLibraries, "--directory",
                             "/", "--no-recursion", "--null", "--files-from", folder.path() / "list"},
               .limit = std::chrono::hours{24}});
  if (!exit.ok()) {
    fs::remove(draft);
    throw InputError{file.string(), "tar " + exit.describe()};
  }
  fs::rename(draft, archive);
}

}  // namespace kg::gate
