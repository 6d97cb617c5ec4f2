#include "measure/sources/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "formats/encoding.hpp"
#include "formats/result.hpp"
#include "formats/trace_log.hpp"
#include "measure/sources/google_benchmark_flags.hpp"
#include "measure/sources/nvbench_flags.hpp"
#include "measure/sources/pytest.hpp"
#include "measure/sources/tracing.hpp"
#include "model/slices.hpp"
#include "model/verdict.hpp"

namespace kg::gate {
namespace {

Command command_for(const Program& program, std::vector<std::string> words) {
  return {.arguments = std::move(words),
          .inherited = program.variables,
          .limit = std::chrono::duration<double>{program.timeout_s},
          .directory = program.directory};
}

std::vector<std::string> with_flags(const Program& program, const std::vector<std::string>& flags) {
  std::vector<std::string> words = program.command;
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

std::string renamed_in_full(const std::string& full_name, const Renames& renames) {
  const std::string name = without_run_settings(full_name);
  return renames.benchmark(name) + full_name.substr(name.size());
}

// A base is asked for its benchmarks by today's names.
Subset with_former_names(const Subset& subset, const Renames& renames) {
  Subset all = subset;
  for (const std::string& full_name : subset) all.insert(renamed_in_full(full_name, renames.reversed()));
  return all;
}

// A benchmark whose new name is taken keeps its old one, and so is missed.
void rename_in(Run& run, const Renames& renames) {
  Measurements moved;
  for (auto next = run.benchmarks.begin(); next != run.benchmarks.end();) {
    const auto benchmark = next++;
    const std::string name = renames.benchmark(benchmark->first);
    if (run.benchmarks.contains(name)) continue;
    Measured& measured = moved[name] = std::move(run.benchmarks.extract(benchmark).mapped());
    measured.identity.full_name = renamed_in_full(measured.identity.full_name, renames);
  }
  run.benchmarks.merge(moved);
}

constexpr const char* kResultFile = "result.json";

std::vector<std::string> measuring_words(const Program& program, const Placement& placement,
                                         const Subset& subset, const std::filesystem::path& folder) {
  const std::string file = folder / kResultFile;
  if (placement.survey)
    return pytest::measuring_command(program, *placement.survey, with_former_names(subset, program.renames),
                                     file, folder);
  if (program.harness == Harness::nvbench) return nvbench::measuring_command(program.command, file);
  if (program.speaks_google_benchmark())
    return with_flags(program,
                      google_benchmark::measuring_flags(with_former_names(subset, program.renames), file));
  std::vector<std::string> words = program.command;
  if (program.harness == Harness::own) {
    for (std::string& word : words) boost::replace_all(word, kOutMark, file);
  }
  return words;
}

Command measuring_command(const Program& program, const Placement& placement, const Subset& subset,
                          const std::filesystem::path& folder, const Turns& turns) {
  Command command = placed(program, placement, measuring_words(program, placement, subset, folder));
  if (program.harness == Harness::tracer) command = under_the_tracer(command, folder);
  if (program.harness == Harness::own) command.environment[kSlicesVariable] = kAnnounce;
  if (turns.kind == Turns::Kind::none) return command;
  command.shared_descriptor = turns.channel;
  command.on_line = turns.on_line;
  command.limit *= 3;  // it waits for the other side, and samples for longer
  if (turns.kind == Turns::Kind::at_waits)
    return paused_at_waits(command, program.harness != Harness::tracer);
  command.environment[kSlicesVariable] = std::to_string(turns.channel);
  return command;
}

}  // namespace

Stop failure_of(const Program& program, const std::string& what) {
  std::vector<std::string> words = program.command;
  if (program.harness == Harness::pytest) words.insert(words.begin() + 1, {"-m", "pytest"});
  const std::string place = program.directory.empty() ? "" : "cd " + shell_word(program.directory) + " && ";
  return {Effect::fail, fmt::format("The benchmark program {} {}", program.name, what),
          "Run it by itself to see why: " + place + shell_line(words)};
}

Command placed(const Program& program, const Placement& placement, std::vector<std::string> words) {
  Command command = command_for(program, std::move(words));
  command.environment = placement.variables;
  // For the decimal point of its JSON. Any other program may need its locale.
  if (program.speaks_google_benchmark() || program.harness == Harness::nvbench)
    command.environment["LC_ALL"] = "C";
  return command;
}

std::vector<std::string> list_benchmarks(const Program& program,
                                         const std::map<std::string, std::string>& variables) {
  if (!program.speaks_google_benchmark()) return {};
  Command command = command_for(program, with_flags(program, google_benchmark::listing_flags()));
  command.environment = variables;
  const Exit exit = execute(command);
  if (!exit.ok()) throw failure_of(program, "could not list its benchmarks. It " + exit.describe());
  return lines_of(to_utf8(exit.output));
}

std::set<std::string> possible_names(const std::string& full_name) {
  std::set<std::string> names{without_run_settings(full_name)};
  for (int settings = 0; settings < 4; ++settings) {
    int seen = 0;
    names.insert(without_run_settings(full_name, [&](std::string_view part) {
      return part.find(':') != std::string_view::npos && seen++ == settings;
    }));
  }
  return names;
}

std::optional<Subset> subset_for(const Program& program, const Selection& selection) {
  if (selection.patterns.empty() || !program.speaks_google_benchmark()) return Subset{};
  const std::vector<std::string> listed = list_benchmarks(program);
  // Namesakes run together, because their numbers come from their order.
  std::map<std::string, std::size_t> counts;
  std::set<std::string> wanted;
  for (const std::string& full_name : listed) {
    const std::string stem = without_run_settings(full_name);
    std::set<std::string> names = possible_names(full_name);
    names.insert(numbered(stem, ++counts[stem]));
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return selection.includes(program.renames.benchmark(name));
        }))
      wanted.insert(stem);
  }
  Subset subset;
  for (const std::string& full_name : listed) {
    if (wanted.contains(without_run_settings(full_name))) subset.insert(full_name);
  }
  return subset.empty() ? std::nullopt : std::optional{subset};
}

Command single_calls_command(const Program& program, const Placement& placement, const Subset& subset,
                             const std::filesystem::path& folder) {
  Command command =
      placed(program, placement,
             program.speaks_google_benchmark()
                 ? with_flags(program,
                              google_benchmark::single_call_flags(with_former_names(subset, program.renames)))
                 : measuring_words(program, placement, subset, folder));
  command.environment[kSingleLaunchesVariable] = "1";
  return command;
}

Command single_call_command(const Program& program, const Placement& placement, const Measured& benchmark,
                            const std::filesystem::path& folder) {
  const std::string& full_name = benchmark.identity.full_name;
  Command command = single_calls_command(program, placement, {full_name}, folder);
  if (program.harness != Harness::nvbench) return command;
  const auto output_of = [&](const std::vector<std::string>& words) {
    Command query = command;
    query.arguments = words;
    return execute(query).output;
  };
  command.arguments = nvbench::single_call_command(
      program.command, program.renames.reversed().benchmark(full_name), benchmark.axes, output_of);
  return command;
}

ProgramSource::ProgramSource(Program program, Placement placement)
    : program_(std::move(program)), placement_(std::move(placement)) {
  placement_.variables[kVerifiedVariable] = shared_by_its_processes_->path() / "verified";
}

Run ProgramSource::measure(const Subset& subset) {
  if (placement_.survey && placement_.survey->benchmarks.empty())
    return {.environment = placement_.environment};
  Run run;
  placement_.guard.run_alone(!watched_.empty(),
                             [&] { run = ProgramProcess{program_, placement_, subset}.finish(); });
  watched_.insert(subset);
  return run;
}

ProgramProcess::ProgramProcess(const Program& program, const Placement& placement, const Subset& subset,
                               const Turns& turns)
    : program_(program),
      placement_(placement),
      child_(measuring_command(program, placement, subset, folder_.path(), turns)) {}

Run ProgramProcess::finish() {
  try {
    return result_of(child_.wait());
  } catch (const Stop&) {
    if (!folder_.is_full()) throw;
    throw Stop{Effect::undecided,
               fmt::format("The temporary folder {} is full, so {} could not write its results.",
                           folder_.path().parent_path().string(), program_.name),
               "Make room there, or set TMPDIR to another folder."};
  }
}

std::string ProgramProcess::result_file(bool& lacks_ranges) const {
  if (program_.harness != Harness::tracer) return bytes_if_present(folder_.path() / kResultFile);
  Run run = read_trace(folder_.path(), program_.trace);
  lacks_ranges = run.lacks_ranges;
  if (run.benchmarks.empty())
    throw failure_of(program_, "entered none of the ranges " + join(program_.trace.ranges));
  run.environment.insert(placement_.environment.begin(), placement_.environment.end());
  return format_traced_run(run);
}

Run ProgramProcess::result_of(const Exit& exit) const {
  if (exit.code == 3 && exit.output.find("no benchmark ran: ") != std::string::npos) {
    throw Stop{Effect::undecided,
               fmt::format("{} could not start CUDA. It {}", program_.name, exit.describe()),
               "Check the runner: " + placement_.doctor_command};
  }
  if (!exit.ok()) {
    Stop stop = failure_of(program_, exit.describe());
    stop.timed_out = exit.timed_out;
    throw Stop{stop};
  }
  bool lacks_ranges = false;
  const std::string bytes = result_file(lacks_ranges);
  placement_.keep_result(bytes);
  Run run;
  try {
    run = parse_run(bytes, "its result file");
  } catch (const InputError& error) {
    throw failure_of(program_, fmt::format("measured nothing ({}). It {}", error.what(), exit.describe()));
  }
  run.lacks_ranges = lacks_ranges;
  if (placement_.survey) pytest::take_failures_from(*placement_.survey, run);
  for (const std::string& line : lines_of(exit.output)) {
    if (line.starts_with(kAnnouncement)) run.announced.push_back(line.substr(kAnnouncement.size()));
  }
  // A program that does not use our library names neither the card nor the commit.
  run.environment.insert(placement_.environment.begin(), placement_.environment.end());
  // In a suite a program is known by the name that CMake gave it, which is also its baseline's.
  for (auto& [name, measured] : run.benchmarks) measured.identity.program.clear();
  for (const Rename& step : program_.renames.steps) rename_in(run, {{step}});
  return run;
}

}  // namespace kg::gate
