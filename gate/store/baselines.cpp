#include "store/baselines.hpp"

#include <algorithm>
#include <tuple>

#include <boost/algorithm/string/case_conv.hpp>
#include "formats/baseline.hpp"
#include "formats/policy.hpp"
#include "formats/renames.hpp"
#include "support/files.hpp"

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

Stored stored_at(const fs::path& path) {
  Stored stored{.path = path, .bytes = read_file(path)};
  stored.baseline = parse_baseline(stored.bytes, shown_path(path));
  return stored;
}

// A GPU's folder, and the variants' folders below it.
std::vector<fs::path> folders_from(const fs::path& top) {
  if (!fs::is_directory(top)) return {};
  std::vector<fs::path> folders{top};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{top}) {
    if (!entry.is_symlink() && entry.is_directory()) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

Stored closest_in(const std::vector<fs::path>& folders, const Program& program,
                  const Environment& environment) {
  const fs::path usual = gpu_folder(program, environment) / (program.name + ".json");
  Stored best{.path = usual};
  for (const fs::path& folder : folders) {
    if (!fs::is_regular_file(folder / usual.filename())) continue;
    Stored candidate = stored_at(folder / usual.filename());
    if (closeness(candidate, environment, usual) > closeness(best, environment, usual)) {
      best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace

Stored find_baseline(const Program& program, const Environment& environment) {
  return closest_in(folders_from(gpu_folder(program, environment)), program, environment);
}

std::size_t count_stored_benchmarks(const Suite& suite, const Environment& environment) {
  std::map<fs::path, std::vector<fs::path>> listings;  // programs share folders, so each is listed once
  std::size_t count = 0;
  for (const Program& program : suite.programs) {
    const auto [listing, is_new] = listings.try_emplace(program.baselines);
    if (is_new) listing->second = folders_from(gpu_folder(program, environment));
    const Stored stored = closest_in(listing->second, program, environment);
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
    // A file that is there already has a history of its own to keep.
    if (fs::exists(target.path)) return stored_at(target.path);
    target.bytes.clear();
  }
  return target;
}

std::optional<Baseline> read_baseline(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::status(path, unknown).type() == std::filesystem::file_type::not_found) {
    return std::nullopt;
  }
  return parse_baseline(read_file(path), path.string());
}

Policy read_policy_in(const fs::path& folder) {
  const fs::path path = folder / "policy.json";
  for (const fs::path& file : files_in(folder)) {
    const std::string name = boost::to_lower_copy(file.filename().string());
    // Beside a policy that is read, a backup or a note may have such a name.
    const bool looks_like_one =
        fs::exists(path)
            ? name == "policy.json" || name == "policy.jsonc" || name == "policy.json5"
            : (name.starts_with("policy.") || name.starts_with("policies.")) && !name.ends_with(".md");
    const bool is_a_baseline =
        file.parent_path() != path.parent_path() && name.ends_with(".json") && name != "policy.json";
    if (looks_like_one && !is_a_baseline && file != path) {
      throw InputError{shown_path(file),
                       "nothing reads it; the policy is " + shown_path(path) + ", and may have comments"};
    }
  }
  return fs::exists(path) ? parse_policy(read_file(path), path.string()) : Policy{};
}

Renames read_renames_in(const fs::path& folder) {
  const fs::path path = folder / kRenamesFile;
  return fs::exists(path) ? parse_renames(read_file(path), shown_path(path)) : Renames{};
}

Folder read_folder(const fs::path& folder) {
  Folder texts;
  for (const fs::path& file : json_files_in(folder))
    texts[file.lexically_relative(folder).string()] = read_file(file);
  return texts;
}

}  // namespace kg::gate
