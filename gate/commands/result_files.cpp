#include "commands/result_files.hpp"

#include <fmt/format.h>

#include "formats/policy.hpp"
#include "formats/result.hpp"
#include "judge/combine.hpp"
#include "judge/names.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

}  // namespace

std::vector<Option> ResultFiles::options() {
  return {{"--policy", &policy_file, "Tolerances, rules and waivers", "FILE"},
          {"--device", &device, "Of an NVBench file that covers several GPUs, only this one", "NUMBER"},
          {"--program", &program, "Take the results for this program's, whatever their executable is called",
           "NAME"}};
}

Option ResultFiles::paths_option() {
  return {"results", &paths,
          "Plain CSV or JSON, or that of Google Benchmark, NVBench, pytest-benchmark or trace, one file for "
          "each process",
          "FILE", true};
}

Policy ResultFiles::policy() const {
  return policy_file.empty() ? Policy{} : parse_policy(read_file(policy_file), policy_file);
}

std::vector<Run> ResultFiles::read(const Policy& policy, const std::optional<Baseline>& baseline) const {
  std::vector<Run> runs;
  std::set<fs::path> seen;
  for (const std::string& file : paths) {
    std::error_code no_path;  // a pipe has none
    if (const fs::path path = fs::canonical(file, no_path); !no_path && !seen.insert(path).second) {
      tell(fmt::format("warning: {} is given twice, and counts once", file));
    } else {
      runs.push_back(parse_run(read_in_pieces(file), file, device));
    }
  }
  for (Run& run : runs) {
    for (auto& [name, measured] : run.benchmarks) {
      if (!program.empty()) measured.identity.program = program;
    }
  }
  Names{baseline}.apply(runs);
  require_like_runs(runs);
  for (Run& run : runs) declare_skips(run, policy, gpu_key(run.environment));
  return runs;
}

}  // namespace kg::gate::commands
