#include "measure/sources/tracing.hpp"

#include <fmt/format.h>

#include <sys/stat.h>
#include <algorithm>
#include <fstream>

#include "formats/trace_log.hpp"
#include "machine/cubin.hpp"
#include "measure/sources/python_packages.hpp"
#include "measure/sources/ranges.hpp"
#include "model/turns.hpp"
#include "model/verdict.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of_kind(const fs::path& folder, const char* extension) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [&](const fs::path& file) { return file.extension() != extension; });
  return files;
}

fs::path helper(const char* name) {
  fs::path file = helpers_folder() / name;
  if (fs::exists(file)) return file;
  throw Stop{Effect::undecided, "Nothing can be traced without " + file.string() + '.',
             "Install KernelGate whole: the program needs the folder lib beside its bin."};
}

constexpr const char* kTracer = "libkernelgate_trace.so";

}  // namespace

Command paused_at_waits(Command command, bool hides_pauses) {
  struct stat channel{};
  fstat(command.shared_descriptor, &channel);
  command.environment[kTurnsVariable] = fmt::format("{} {}", command.shared_descriptor, channel.st_ino);
  command.environment[kInjectionVariable] = helper(kTracer);
  if (!hides_pauses) return command;
  const std::string others = with_overrides(all_settings(), command.inherited)["LD_PRELOAD"];
  command.environment["LD_PRELOAD"] =
      others + (others.empty() ? "" : ":") + helper("libkernelgate_clock.so").string();
  return command;
}

Command under_the_tracer(Command command, const fs::path& folder) {
  const fs::path tracer = helper(kTracer);
  command.environment[kTracedCardsVariable] = command.environment.contains("CUDA_VISIBLE_DEVICES")
                                                  ? command.environment.at("CUDA_VISIBLE_DEVICES")
                                                  : setting("CUDA_VISIBLE_DEVICES");
  command.environment[kInjectionVariable] = tracer;
  command.environment["NVTX_INJECTION64_PATH"] = tracer;
  command.environment[kTraceFolderVariable] = fs::absolute(folder);
  return command;
}

Variables listing_launches(const fs::path& file) {
  if (!setting(kInjectionVariable).empty()) {
    std::ofstream{file, std::ios::app} << kUnseenMark << kInjectionVariable << " names another tool\n";
    return {};
  }
  return {{kInjectionVariable, helper(kTracer)}, {kLaunchesFileVariable, fs::absolute(file)}};
}

void stop_listing_launches() {
  if (setting(kLaunchesFileVariable).empty()) return;
  unsetenv(kLaunchesFileVariable);
  unsetenv(kInjectionVariable);
}

Trace read_logs(const fs::path& folder) {
  const std::vector<fs::path> logs = files_of_kind(folder, kLogExtension);
  const auto events_in = [](const fs::path& log) { return fs::file_size(log) / sizeof(Event); };
  Trace trace;
  std::uint64_t events = 0;
  for (const fs::path& log : logs) events += events_in(log);
  if (events > kMostEvents) {
    trace.started_cuda = true;
    trace.problems.insert(
        fmt::format("it is too long to trace: the limit is about {} launches", kMostEvents / 2));
    events = kMostEvents / 100;  // enough to learn the names of its ranges
  }
  trace.events.reserve(events);
  for (const fs::path& log : logs) {
    const std::size_t first = trace.events.size();
    const std::size_t count = std::min(events_in(log), events - first);
    trace.events.resize(first + count);
    if (!std::ifstream{log, std::ios::binary}.read(reinterpret_cast<char*>(trace.events.data() + first),
                                                   static_cast<std::streamsize>(count * sizeof(Event))))
      throw InputError{log.string(), "cannot read it"};
    const std::set<std::string> too_long = events_in(log) > count ? trace.problems : std::set<std::string>{};
    take_in_log(trace, first);
    if (!too_long.empty()) trace.problems = too_long;
  }
  return trace;
}

Run read_trace(const fs::path& folder, const TraceOptions& options) {
  Trace trace = read_logs(folder);
  if (has_a_closed_pool(trace.python_libraries)) trace.saw_all_memory = false;
  // Several modules may define one symbol, as the variants that Triton compiles do.
  std::map<std::string, std::set<std::string>> hashes;
  for (const fs::path& file : files_of_kind(folder, kCodeExtension)) {
    for (const machine::KernelCode& code : machine::kernels_in_file(file)) {
      hashes[code.symbol].insert(code.hash);
      if (code.launches_kernels()) trace.parent_kernels.insert(code.symbol);
    }
  }
  const Identify identify = [&](const std::string& symbol) {
    Kernel kernel{.name = machine::kernel_name(symbol)};
    if (const auto found = hashes.find(symbol); found != hashes.end()) {
      const std::set<std::string>& all = found->second;
      kernel.code = all.size() == 1 ? *all.begin() : digest(join({all.begin(), all.end()}));
    }
    return kernel;
  };
  Run run{.environment = gpu_package_versions(trace.python_libraries)};
  run.lacks_ranges = trace.started_cuda && lacks_ranges(trace, options);
  run.benchmarks = benchmarks_in(std::move(trace), options, identify);
  return run;
}

}  // namespace kg::gate
