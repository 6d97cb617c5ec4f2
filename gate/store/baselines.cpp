#include "store/baselines.hpp"

#include <algorithm>
#include <tuple>

#include "support/files.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

fs::path gpu_folder(const Program& program, const Environment& environment) {
  return program.baselines / gpu_key(environment);
}

bool fits_hardware(const Stored& stored, const Environment& environment) {
  return stored.baseline && hardware_differences(stored.baseline->environment, environment).empty();
}

auto closeness(const Stored& stored, const Environment& environment, const fs::path& usual) {
  const Environment recorded = stored.baseline ? stored.baseline->environment : Environment{};
  const auto same = [&](const char* key, const char* up_to) {
    const auto part = [&](const Environment& of) {
      return value_of(of, key).substr(0, value_of(of, key).find_first_of(up_to));
    };
    return part(recorded) == part(environment);
  };
  return std::tuple{stored.baseline.has_value(), fits_hardware(stored, environment),
                    same("driver_version", ""),  same("driver_version", "."),
                    same("toolkit_version", ""), stored.path == usual};
}

}  // namespace

std::string bytes_if_present(const fs::path& path) {
  return fs::exists(path) ? read_file(path) : "";
}

std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file() && entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Stored find_baseline(const Program& program, const Environment& environment) {
  const fs::path usual = gpu_folder(program, environment) / (program.name + ".json");
  Stored best{.path = usual};
  for (const fs::path& path : json_files_in(usual.parent_path())) {
    if (path.filename() != usual.filename()) continue;
    Stored candidate{.path = path, .bytes = read_file(path)};
    candidate.baseline = parse_baseline(candidate.bytes, shown_path(path));
    if (closeness(candidate, environment, usual) > closeness(best, environment, usual)) {
      best = std::move(candidate);
    }
  }
  return best;
}

std::size_t count_stored_benchmarks(const Suite& suite, const Environment& environment) {
  std::size_t count = 0;
  for (const Program& program : suite.programs) {
    const Stored stored = find_baseline(program, environment);
    if (stored.baseline && fits_hardware(stored, environment)) count += stored.baseline->benchmarks.size();
  }
  return count;
}

Stored update_target(const Program& program, const Environment& environment, bool beside) {
  Stored target = find_baseline(program, environment);
  if (!target.baseline) return target;
  if (!fits_hardware(target, environment)) {
    return {.path = gpu_folder(program, environment) / hardware_key(environment) / target.path.filename()};
  }
  if (beside && !software_differences(target.baseline->environment, environment).empty()) {
    const fs::path hardware = target.path.parent_path();
    const std::string variant = "driver-" + value_of(environment, "driver_version") + "-cuda-" +
                                value_of(environment, "toolkit_version");
    target.path = (hardware.filename().string().starts_with("driver-") ? hardware.parent_path() : hardware) /
                  variant / target.path.filename();
    target.bytes = bytes_if_present(target.path);
  }
  return target;
}

void replace_files(const std::vector<Replacement>& replacements) {
  // In the order of their paths, so that two updates cannot wait for each other.
  std::map<fs::path, std::optional<FolderLock>> locks;
  for (const Replacement& replacement : replacements) locks[replacement.path.parent_path()];
  for (auto& [folder, lock] : locks) lock.emplace(folder);
  for (const Replacement& replacement : replacements) {
    if (bytes_if_present(replacement.path) != replacement.old_bytes) {
      throw InputError{
          shown_path(replacement.path),
          "something else changed it during this update, so nothing was written; run the update again"};
    }
  }
  for (const Replacement& replacement : replacements) {
    write_file(replacement.path, replacement.new_bytes);
  }
}

}  // namespace kg::gate
