#include "builds/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "builds/checkout.hpp"
#include "builds/environment.hpp"
#include "builds/neighbours.hpp"
#include "model/text.hpp"
#include "model/verdict.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

std::string definition(const std::string& name, const CacheEntry& entry) {
  return fmt::format("-D{}{}={}", name, entry.type == "UNINITIALIZED" ? "" : ':' + entry.type, entry.value);
}

// A switch, a build type or a small number.
bool is_no_secret(const std::string& value) {
  constexpr std::size_t kMostDigits = 5;
  constexpr std::array kWords{
      "", "0", "OFF", "NO", "FALSE", "N", "Debug", "Release", "RelWithDebInfo", "MinSizeRel"};
  return is_true(value) || std::ranges::count(kWords, value) != 0 ||
         (value.size() <= kMostDigits && value.find_first_not_of("0123456789") == std::string::npos);
}

}  // namespace

Folders copy_work_tree(const Workspace& own, const fs::path& scratch, LocalFiles::Which which) {
  const fs::path& top = own.folders.repository();
  Folders copy = own.folders.copy_in(scratch);
  check_out(top, require_commit(top, "HEAD"), copy.repository());
  for (const fs::path& name : differing_sources(own, copy)) {
    fs::remove_all(copy.repository() / name);
    if (!fs::exists(fs::symlink_status(top / name))) continue;
    fs::create_directories((copy.repository() / name).parent_path());
    fs::copy(top / name, copy.repository() / name, fs::copy_options::copy_symlinks);
  }
  LocalFiles::Stamps given;
  own.local.give_to(copy, given, which);
  Neighbours{own, copy, names_after_dots(copy.repository())}.give();
  return copy;
}

Options options_of(const Folders& folders) {
  Options options = read_cache(folders.build());
  for (auto& [name, entry] : options) entry.value = folders.marked(folders.resolved(entry.value));
  return options;
}

Options known_options(const Workspace& own) {
  Options options = options_of(own.folders);
  std::erase_if(options, [&](const auto& option) {
    const auto& [name, entry] = option;
    // Whoever names it, no two builds may write to one folder.
    const bool is_outside = own.folders.outputs().contains(name) &&
                            entry.value.starts_with(std::string{kBuildMark} + "/outside/");
    return !is_outside && std::ranges::count(own.suite.given, name) == 0 &&
           (name != "KernelGate_DIR" || entry.value.starts_with(kBuildMark));
  });
  // The project may have added to a value since it was typed. CMake itself completes a relative path.
  const CmakeCache records =
      parse_cmake_cache(bytes_if_present(own.folders.build() / "CMakeCache.txt"), true);
  for (auto& [name, entry] : options) {
    const auto typed = records.find("KERNELGATE_GIVEN_" + name);
    if (typed != records.end() && !entry.type.ends_with("PATH"))
      entry.value = own.folders.marked(own.folders.resolved(typed->second.value));
  }
  return options;
}

bool has_preset(Command tool, const std::string& name) {
  tool.arguments.emplace_back("--list-presets");
  return execute(tool).output.find("  \"" + name + '"') != std::string::npos;
}

Exit configure_like(const Workspace& own, const Folders& other, const Options& more) {
  const Suite& suite = own.suite;
  const fs::path sources = own.folders.moved(suite.source_dir, other);
  Command command{.inherited = moved_environment(own.folders, other), .limit = std::chrono::hours{24}};
  command.environment = finding_this_package(command.inherited);
  CmakeCache records = parse_cmake_cache(bytes_if_present(own.folders.build() / "CMakeCache.txt"), true);
  if (const std::string& architectures = records["KERNELGATE_CUDAARCHS"].value; !architectures.empty())
    command.environment["CUDAARCHS"] = architectures;
  command.arguments = {suite.cmake, "-S", sources};
  const bool by_preset = !suite.preset.empty() && has_preset(command, suite.preset);

  command.directory = fs::is_directory(sources) ? sources : other.repository();
  command.arguments = {suite.cmake, "-S", sources, "-B", other.build(), "-G", suite.generator};
  if (by_preset) command.arguments.push_back("--preset=" + suite.preset);
  Options options = more;
  options.merge(known_options(own));
  for (const auto& [name, entry] : options)
    command.arguments.push_back(other.unmarked(definition(name, entry)));
  fs::remove(other.build() / "CMakeCache.txt");
  // It records the toolchain that the first run found.
  std::error_code absent;
  for (const fs::directory_entry& folder : fs::directory_iterator{other.build() / "CMakeFiles", absent}) {
    if (fs::exists(folder.path() / "CMakeSystem.cmake", absent)) fs::remove_all(folder);
  }
  return execute(command);
}

UnknownOptions options_of_unknown_origin(const Workspace& own, const fs::path& scratch) {
  progress("finding the options that this build was given");
  const Options cache = options_of(own.folders);
  const Folders copy = copy_work_tree(own, scratch, LocalFiles::Which::all);
  Options found;
  Options defaults;
  for (;;) {
    const Exit exit = configure_like(own, copy, found);
    const Options fresh = options_of(copy);
    if (found.empty()) defaults = fresh;
    const std::size_t before = found.size();
    Options absent;
    for (const auto& [name, entry] : cache) {
      if (!fresh.contains(name)) {
        absent.emplace(name, entry);
      } else if (fresh.at(name).value != entry.value) {
        found.emplace(name, entry);
      }
    }
    // An entry that the new build lacks may be a default that only another option brings out.
    if (found.size() != before) continue;
    if (!exit.ok()) {
      throw Stop{
          Effect::undecided,
          "The options of this build could not be told from the project's defaults, because a fresh cmake " +
              exit.describe(),
          "Configure this build again, with every option that it needs on the command line or in a preset."};
    }
    // One that differs even so is forced by the project, and is no choice of the user's.
    std::erase_if(found, [&](const auto& option) {
      return fresh.contains(option.first) && fresh.at(option.first).value != option.second.value;
    });
    return {found, absent, defaults};
  }
}

bool is_cmake_file(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake" ||
         matches("*Presets*.json", file.filename().string());
}

std::vector<fs::path> sources_of_new_defaults(const Workspace& own, std::vector<fs::path> sources) {
  fs::file_time_type first_run = fs::file_time_type::max();
  std::error_code absent;
  for (const fs::directory_entry& folder :
       fs::directory_iterator{own.folders.build() / "CMakeFiles", absent}) {
    if (const fs::path file = folder.path() / "CMakeSystem.cmake"; fs::exists(file, absent))
      first_run = std::min(first_run, fs::last_write_time(file));
  }
  const fs::path& top = own.folders.repository();
  std::erase_if(sources, [&](const fs::path& name) {
    return !fs::is_regular_file(top / name, absent) || fs::last_write_time(top / name) < first_run;
  });
  if (std::ranges::all_of(sources, is_cmake_file)) return sources;
  // CMake may read a default from any file that it names, unless that is only compiled.
  std::string scripts;
  for (const fs::path& file : list_files(top, GitFiles::tracked)) {
    if (is_cmake_file(file)) scripts += bytes_if_present(top / file);
  }
  std::set<fs::path> compiled;
  for (const NinjaStep& step : own.graph.steps()) {
    if (is_compile_step(step)) compiled.insert(own.folders.real(own.graph.path_of(step.inputs.front())));
  }
  std::erase_if(sources, [&](const fs::path& name) {
    return !is_cmake_file(name) &&
           (compiled.contains(top / name) || scripts.find(name.filename()) == std::string::npos);
  });
  return sources;
}

std::vector<std::string> differing_options(const Folders& base, const Folders& changed) {
  const Options before = options_of(base);
  std::vector<std::string> differences;
  for (const auto& [name, entry] : options_of(changed)) {
    if (!before.contains(name) || before.at(name).value == entry.value) continue;
    const std::string& old = before.at(name).value;
    if (old == changed.unmarked(entry.value)) continue;
    differences.push_back(is_no_secret(old) && is_no_secret(entry.value)
                              ? fmt::format("{} {} -> {}", name, old, entry.value)
                              : name);
  }
  return differences;
}

}  // namespace kg::gate
