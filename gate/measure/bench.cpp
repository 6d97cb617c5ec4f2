#include "measure/bench.hpp"

#include <fmt/core.h>

#include <sstream>

#include "model/units.hpp"
#include "store/baselines.hpp"
#include "support/git.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

std::string filter_for(const Subset& subset) {
  // Beyond this a pattern overwhelms the regular expression library, and running everything costs little
  // more.
  constexpr std::size_t kMostNames = 100;
  if (subset.empty() || subset.size() > kMostNames) return ".";
  std::vector<std::string> patterns;
  for (const std::string& name : subset) {
    std::string& pattern = patterns.emplace_back();
    for (const char character : name) {
      // Escaped so that POSIX and ECMAScript syntax agree.
      const bool special = std::string_view{R"(.[\()*+?{|^$)"}.find(character) != std::string_view::npos;
      pattern += (special ? "\\" : "") + std::string{character};
    }
  }
  return "^(" + join(patterns, "|") + ")$";
}

Command command_for(const Program& program, const std::vector<std::string>& more) {
  Command command{.arguments = program.command, .limit = std::chrono::duration<double>{program.timeout_s}};
  command.arguments.insert(command.arguments.end(), more.begin(), more.end());
  return command;
}

Stop failure(const Program& program, const std::string& what) {
  return {Effect::fail, fmt::format("The benchmark program {} {}", program.name, what),
          "Run it by itself to see why: " + shell_word(program.command.front())};
}

}  // namespace

std::vector<std::string> list_benchmarks(const Program& program) {
  if (program.nvbench) return {};
  const Exit exit = execute(command_for(program, {"--benchmark_list_tests=true"}));
  if (!exit.ok()) throw failure(program, "could not list its benchmarks. It " + exit.describe());
  std::vector<std::string> names;
  std::istringstream lines{exit.output};
  for (std::string line; std::getline(lines, line);) names.push_back(line);
  return names;
}

std::optional<Subset> subset_for(const Program& program, const Selection& selection) {
  if (selection.patterns.empty() || program.nvbench) return Subset{};
  Subset subset;
  for (const std::string& name : list_benchmarks(program)) {
    if (selection.includes(without_run_settings(name))) subset.insert(name);
  }
  return subset.empty() ? std::nullopt : std::optional{subset};
}

Subset subset_of(const Run& run, const std::set<std::string>& names) {
  Subset subset;
  for (const auto& [name, measured] : run.benchmarks) {
    if (names.contains(name)) subset.insert(measured.full_name);
  }
  return subset;
}

Bench::Bench(const Suite& suite)
    : suite_(suite),
      card_(find_cards(suite, Purpose::timing).front()),
      lock_(card_.uuid(), GpuLock::Use::alone) {}

std::vector<Part> parts_of(const Suite& suite, const Selection& selection) {
  std::vector<Part> parts;
  for (const Program& program : selection.programs_of(suite)) {
    if (const std::optional<Subset> subset = subset_for(program, selection)) {
      parts.push_back({program, *subset});
    }
  }
  if (parts.empty()) {
    throw InputError{"--filter " + join(selection.patterns),
                     "it matches no benchmark; * stands for any text"};
  }
  return parts;
}

Verdict judge_each(const Suite& suite, const std::vector<Part>& parts, const std::string& gpu,
                   const std::function<Verdict(const Part&)>& judge_part) {
  Verdict all;
  for (const Part& part : parts) {
    if (parts.size() > 1) progress("measuring " + part.program.name);
    Verdict verdict;
    try {
      verdict = judge_part(part);
    } catch (const Stop& stop) {
      stop.add_to(verdict);
    }
    verdict.label(gpu, part.program.name);
    all.merge(std::move(verdict));
  }
  make_places_relative(all, suite);
  return all;
}

std::vector<std::vector<Run>> Bench::run_in_rounds(const std::vector<Part>& parts, std::size_t rounds) {
  std::vector<std::vector<Run>> runs(parts.size());
  for (std::size_t round = 1; round <= rounds; ++round) {
    progress(fmt::format("measuring, round {} of {}", round, rounds));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      runs[i].push_back(run(suite_, parts[i].program, parts[i].subset));
    }
  }
  return runs;
}

Environment environment_of(const Card& card, const Suite& suite) {
  Environment environment = card.identity;
  if (!suite.toolkit_version.empty()) environment["toolkit_version"] = suite.toolkit_version;
  if (!suite.compiler_flags.empty()) environment["compiler_flags"] = suite.compiler_flags;
  return environment;
}

Conditions Bench::conditions(const Selection& selection) const {
  const std::size_t stored = count_stored_benchmarks(suite_, environment_of(card_, suite_));
  Conditions conditions{.today = today(),
                        .gpu = gpu_key(card_.identity),
                        .suite_size = stored,
                        .card_has_baselines = stored != 0,
                        .record_command = suite_.record_command(),
                        .attribute_command = suite_.command("attribute")};
  if (!selection.patterns.empty()) {
    conditions.selected = [selection](const std::string& name) { return selection.includes(name); };
  }
  return conditions;
}

Run Bench::run(const Suite& suite, const Program& program, const Subset& subset) {
  const TemporaryFolder folder;  // fresh, so that no earlier result can be mistaken for this one
  const std::string file = (folder.path() / "result.json").string();
  std::vector<std::string> arguments{"--json", file};
  if (!program.nvbench) arguments = {"--benchmark_out=" + file, "--benchmark_out_format=json"};
  if (!program.nvbench && !subset.empty()) arguments.push_back("--benchmark_filter=" + filter_for(subset));
  Command command = command_for(program, arguments);
  command.environment = lock_.child_environment();
  command.environment["LC_ALL"] = "C";

  const Exit exit = execute(command);
  if (exit.code == 3 && exit.output.find("no benchmark ran: ") != std::string::npos) {
    throw Stop{Effect::undecided,
               fmt::format("{} could not start CUDA. It {}", program.name, exit.describe()),
               "Check the runner: " + suite_.command("doctor")};
  }
  if (!exit.ok()) throw failure(program, exit.describe());
  const std::string bytes = bytes_if_present(file);
  keep_result(program, bytes);
  Run run;
  try {
    run = parse_run(bytes, "its result file");
  } catch (const InputError& error) {
    throw failure(program, fmt::format("measured nothing ({}). It {}", error.what(), exit.describe()));
  }
  // A program that does not use our library names neither the card nor the commit.
  run.environment.merge(environment_of(card_, suite));
  if (!run.environment.contains("commit")) run.environment["commit"] = describe_commit(suite.source_dir);
  return run;
}

void Bench::keep_result(const Program& program, const std::string& bytes) {
  const fs::path folder = suite_.work_dir() / "results" / program.name;
  if (++runs_made_[program.name] == 1) fs::remove_all(folder);
  write_file(folder / fmt::format("run-{}.json", runs_made_[program.name]), bytes);
}

void make_places_relative(Verdict& verdict, const Suite& suite) {
  const std::string root = (suite.source_dir / "").string();
  const auto shorten = [&](std::string& place) {
    if (place.starts_with(root)) place.erase(0, root.size());
  };
  for (Row& row : verdict.benchmarks) shorten(row.source);
  for (RuleRow& rule : verdict.rules) shorten(rule.place);
}

}  // namespace kg::gate
