#include "measure/sources/pytest.hpp"

#include "builds/cache.hpp"
#include "builds/folders.hpp"
#include "builds/python_environment.hpp"
#include "formats/survey.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate::pytest {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAutotuning = "autotuning";
constexpr const char* kCupyCache = "cupy";
constexpr const char* kTorchExtensions = "torch_extensions";

Words command_with(const Program& program, Words options, const fs::path& folder = {}) {
  options.insert(options.begin(), {program.command.front(), "-m", "kernelgate"});
  if (!program.packages.empty()) options.insert(options.end(), {"--packages", program.packages});
  options.insert(options.end(), {"-m", "pytest"});
  // Several of these processes run at once.
  if (!folder.empty()) {
    options.insert(options.end(),
                   {"--basetemp=" + (folder / "tests").string(), "-o",
                    "cache_dir=" + (folder / "cache").string(), "--continue-on-collection-errors"});
  }
  options.insert(options.end(), program.command.begin() + 1, program.command.end());
  return options;
}

}  // namespace

Program prepared(Program program, const Suite& suite, const Suite* beside) {
  const Variables outer = with_overrides(all_settings(), program.variables);
  const auto put_first = [&](const char* name, const std::string& folders) {
    const auto others = outer.find(name);
    program.variables[name] =
        folders + (others == outer.end() || others->second.empty() ? "" : ':' + others->second);
  };
  // The package must be of this program's version, whether or not pip has installed one.
  std::string path = helpers_folder() / "packages";
  const fs::path folder = python_folder(suite, program.name);
  if (!program.install.empty()) {
    program.packages = folder / kPackagesLink;
    path += ':' + program.packages.string();
    // The environment's own Python works only on the machine that made it.
    std::string& python = program.command.front();
    if (python.find('/') == std::string::npos && outer.contains("PATH")) {
      if (const fs::path found = find_on_the_path(python, outer.at("PATH")); !found.empty()) python = found;
    }
    put_first("PATH", folder / kEnvironmentFolder / "bin");
  }
  put_first("PYTHONPATH", path);
  program.variables["KERNELGATE_BYTECODE"] = cache_root() / "bytecode";
  if (program.harness != Harness::pytest) return program;
  program.variables["KERNELGATE_OWN_CHECKOUT"] = Folders{suite}.repository();
  // Under a prefix, bytecode would hide which sources are opened. The package keeps its own instead.
  if (!value_of(outer, "PYTHONPYCACHEPREFIX").empty()) {
    program.variables["PYTHONPYCACHEPREFIX"] = "";
    program.variables["PYTHONDONTWRITEBYTECODE"] = "1";
  }
  // PyTorch knows what it has compiled by its name, and CuPy passes over the headers. So each side has its
  // own.
  program.variables["TORCH_EXTENSIONS_DIR"] = folder / kTorchExtensions;
  program.variables["CUPY_CACHE_DIR"] = folder / kCupyCache;
  program.variables["KERNELGATE_AUTOTUNING"] =
      (folder / kAutotuning).string() +
      (beside == nullptr ? "" : '\n' + (python_folder(*beside, program.name) / kAutotuning).string());
  return program;
}

Words survey_command(const Program& program, const fs::path& checkout, const std::string& file,
                     const fs::path& folder) {
  return command_with(program, {"--survey", file, "--checkout", checkout}, folder);
}

Words plain_command(const Program& program) {
  return command_with(program, {"--once"});
}

Words measuring_command(const Program& program, const Survey& survey, const Subset& subset,
                        const std::string& file, const fs::path& folder) {
  const fs::path cases = folder / "cases.json";
  write_file(cases, format_wanted_cases(survey, subset));
  return command_with(program, {"--out", file, "--cases", cases}, folder);
}

void clear_caches(const Program& program, const Suite& suite) {
  const fs::path folder = python_folder(suite, program.name);
  for (const char* name : {kAutotuning, kCupyCache}) remove_tree(folder / name);
  // A base's survey must see every source opened, which this would spare it.
  if (is_within(suite.build_dir, cache_root())) remove_tree(folder / kTorchExtensions);
}

void take_failures_from(const Survey& survey, Run& run) {
  std::set<std::string> failed;
  for (const PytestCase& each : survey.cases) {
    if (each.status == TestStatus::failed) failed.insert(each.name);
  }
  for (const auto& [name, test] : survey.benchmarks) {
    if (!failed.contains(test) || !run.benchmarks.contains(name)) continue;
    Measured& measured = run.benchmarks.at(name);
    measured.status = RunStatus::error;
    measured.message = "its test failed";
    measured.other_errors.clear();
    measured.runs_us.clear();
  }
}

}  // namespace kg::gate::pytest
