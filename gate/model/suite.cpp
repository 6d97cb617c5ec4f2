#include "model/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/json.hpp"
#include "formats/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

fs::path manifest_in(const fs::path& build_dir) {
  return build_dir / "kernelgate" / "suite.json";
}

Program read_program(const Json& json) {
  Program program{.name = field<std::string>(json, "name"),
                  .target = field<std::string>(json, "target", ""),
                  .command = field<Strings>(json, "command"),
                  .baselines = field<std::string>(json, "baselines"),
                  .nvbench = field<bool>(json, "nvbench", false),
                  .timeout_s = field<double>(json, "timeout_s", 600)};
  if (program.command.empty()) throw InputError{program.name, "its command is empty"};
  return program;
}

}  // namespace

std::string Suite::command(const std::string& name) const {
  // CTest runs in the build folder, but people read its output in the source folder.
  const auto from_source = [&](const fs::path& path) {
    const fs::path relative = path.lexically_relative(source_dir);
    return shell_word(relative.empty() || *relative.begin() == ".." ? path.string() : relative.string());
  };
  const bool is_own_build = own_program().parent_path().parent_path() == build_dir;
  return fmt::format("{} {}{}", from_source(own_program()), name,
                     is_own_build ? "" : " --build " + from_source(build_dir));
}

fs::path default_build_dir() {
  for (const fs::path& candidate : {own_program().parent_path().parent_path(), fs::current_path()}) {
    if (fs::exists(manifest_in(candidate))) return candidate;
  }
  return {};
}

Suite read_suite(const fs::path& build_dir) {
  const fs::path folder = build_dir.empty() ? default_build_dir() : build_dir;
  if (folder.empty()) {
    throw InputError{"no build was found; give one that CMake has configured with --build"};
  }
  const std::string file = manifest_in(folder).string();
  if (!fs::exists(file)) {
    throw InputError{file, "no such file; is this a configured build that uses KernelGate?"};
  }
  const Json json = parse_json(read_file(file), file);
  return within(file, [&] {
    check_format({{"kind", "suite"}, {"format", field<Json>(json, "format")}}, "suite", 1);
    Suite suite{.build_dir = fs::canonical(folder),
                .source_dir = field<std::string>(json, "source_dir"),
                .gpu = field<std::string>(json, "gpu"),
                .allow_newer_gpu = field<bool>(json, "allow_newer_gpu", false),
                .toolkit_version = field<std::string>(json, "toolkit_version", ""),
                .compiler_flags = field<std::string>(json, "compiler_flags", ""),
                .cmake = field<std::string>(json, "cmake", "cmake"),
                .ctest = field<std::string>(json, "ctest", "ctest"),
                .configure = field<Strings>(json, "configure", {}),
                .resource_baselines = field<std::string>(json, "resource_baselines", ""),
                .objects = field<Strings>(json, "objects", {})};
    for (const Json& program : member(json, "programs")) {
      suite.programs.push_back(read_program(program));
    }
    return suite;
  });
}

std::vector<Program> Selection::programs_of(const Suite& suite) const {
  if (suite.programs.empty()) {
    throw InputError{manifest_in(suite.build_dir).string(), "the build has no benchmark program"};
  }
  Strings known;
  std::vector<Program> chosen;
  for (const Program& program : suite.programs) {
    known.push_back(program.name);
    if (programs.empty() || std::ranges::count(programs, program.name) != 0) chosen.push_back(program);
  }
  for (const std::string& name : programs) {
    if (std::ranges::count(known, name) == 0) {
      throw InputError{name, "no such program; the build has " + join(known)};
    }
  }
  return chosen;
}

bool Selection::includes(const std::string& benchmark) const {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return matches(pattern, benchmark);
         });
}

}  // namespace kg::gate
