#include "builds/environment.hpp"

#include <algorithm>
#include <set>

#include "builds/cache.hpp"
#include "model/text.hpp"
#include "store/baselines.hpp"
#include "store/suite.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

std::string moved_value(const std::string& value, const Folders& own, const Folders& other) {
  // A build that the user made elsewhere was given nothing of this checkout's, such as its Python
  // environment.
  const bool was_given_inputs = is_within(other.build(), cache_root());
  std::vector<std::string> items = lines_of(value + ':', ':');
  for (std::string& item : items) {
    const std::string moved = own.moved(own.resolved(item), other);
    std::error_code absent;
    if (was_given_inputs || !fs::exists(item, absent) || fs::exists(moved, absent)) item = moved;
  }
  return join(items, ":");
}

void take_todays_names(Suite& base, const Suite& own) {
  std::map<fs::path, std::set<std::string>> names;  // by their baselines' folder
  for (const Program& program : own.programs) names[program.baselines].insert(program.name);
  std::map<std::pair<fs::path, fs::path>, Renames> known;
  for (Program& program : base.programs) {
    for (const auto& [folder, ours] : names) {
      const auto [renames, is_new] = known.try_emplace({folder, program.baselines});
      // An older build of this very work tree shares the file, which cannot then say what is new in it.
      if (is_new)
        renames->second = read_renames_in(folder).since(
            program.baselines == folder ? Renames{} : read_renames_in(program.baselines));
      if (!ours.contains(renames->second.program(program.name))) continue;
      program.name = renames->second.program(program.name);
      program.renames = renames->second;
      break;
    }
  }
}

}  // namespace

Overrides moved_environment(const Folders& own, const Folders& other, const Overrides& settings) {
  Overrides overrides = settings;
  Variables variables = with_overrides(all_settings(), settings);
  for (auto& [name, value] : variables) {
    if (name.starts_with("KERNELGATE_") || name == "TMPDIR") continue;
    if (std::string moved = moved_value(value, own, other); moved != value)
      overrides[name] = value = std::move(moved);
  }
  if (own.repository() == other.repository()) return overrides;
  // After `pip install -e .`, no variable says where the change's package is imported from.
  const std::string path = variables["PYTHONPATH"];
  overrides["PYTHONPATH"] = (helpers_folder() / "python").string() + (path.empty() ? "" : ':' + path);
  overrides["KERNELGATE_CHANGES_CHECKOUT"] = own.repository();
  overrides["KERNELGATE_BASES_CHECKOUT"] = other.repository();
  return overrides;
}

Variables finding_this_package(const Overrides& settings) {
  std::vector<std::string> prefixes =
      lines_of(with_overrides(all_settings(), settings)["CMAKE_PREFIX_PATH"], ':');
  prefixes.push_back(own_program().parent_path().parent_path());
  return {{"CMAKE_PREFIX_PATH", join(prefixes, ":")}};
}

std::string environment_digest(const std::vector<std::string>& others) {
  std::string all;
  for (const auto& [name, value] : all_settings()) {
    const bool is_passing = name == "_" || name == "SHLVL" || name == "PWD" || name == "OLDPWD" ||
                            name.starts_with("CTEST_") || name.starts_with("KERNELGATE_");
    const auto is_it = [&variable = name](const std::string& pattern) { return matches(pattern, variable); };
    if (!is_passing && std::ranges::none_of(others, is_it))
      all.append(name).append("=").append(value).push_back('\0');
  }
  return digest(all);
}

std::string build_variables(std::vector<std::string> more) {
  more.insert(more.end(), {"CC", "CXX", "CUDACXX", "CUDAHOSTCXX", "CUDAARCHS", "CFLAGS", "CPPFLAGS",
                           "CXXFLAGS", "CUDAFLAGS", "LDFLAGS", "NVCC_*", "PTXAS_FLAGS", "CUDAFE_FLAGS",
                           "CPATH", "*_INCLUDE_PATH", "LIBRARY_PATH"});
  std::string variables;
  for (const auto& variable : all_settings()) {
    if (std::ranges::any_of(more,
                            [&](const std::string& pattern) { return matches(pattern, variable.first); }))
      variables += variable.first + '=' + variable.second + '\n';
  }
  return variables;
}

Suite read_base_suite(const fs::path& build_dir, const Suite& own) {
  Suite base = read_manifest(build_dir);
  take_todays_names(base, own);
  const Folders ours{own};
  const Folders theirs{base};
  const auto move = [&](std::string& text) { text = moved_value(text, ours, theirs); };
  base.settings = moved_environment(ours, theirs, own.settings);
  const Variables outer = with_overrides(all_settings(), base.settings);
  for (Program& program : base.programs) {
    // An older KernelGate recorded neither a program's environment nor its folder.
    if (const Program* counterpart = own.find_program(program.name);
        !program.is_defined && counterpart != nullptr) {
      program.environment = counterpart->environment;
      std::ranges::for_each(program.environment.assignments, move);
      std::ranges::for_each(program.environment.modifications, move);
      if (program.directory.empty())
        program.directory = moved_value(
            counterpart->directory.empty() ? fs::current_path() : counterpart->directory, ours, theirs);
    }
    program.variables = program.environment.applied_to(outer);
    // A PYTHONPATH of its own must not hide the helper.
    if (const std::string helper = helpers_folder() / "python";
        program.variables.contains("PYTHONPATH") && base.settings.contains("KERNELGATE_BASES_CHECKOUT"))
      program.variables["PYTHONPATH"] = helper + ':' + program.variables["PYTHONPATH"].value_or(helper);
    program.variables.insert(base.settings.begin(), base.settings.end());
  }
  return base;
}

}  // namespace kg::gate
