#include "measure/tracing.hpp"

#include <fmt/format.h>

#include <fstream>

#include "formats/trace_log.hpp"
#include "judge/ranges.hpp"
#include "machine/cubin.hpp"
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

// Several modules may define one symbol, as the variants that Triton compiles do.
std::map<std::string, std::set<std::string>> hashes_by_symbol(const fs::path& folder) {
  std::map<std::string, std::set<std::string>> hashes;
  for (const fs::path& file : files_of_kind(folder, kCodeExtension)) {
    for (const machine::KernelCode& code : machine::kernels_in_file(file))
      hashes[code.symbol].insert(code.hash);
  }
  return hashes;
}

// Beside the folder PACKAGE, pip leaves DISTRIBUTION-VERSION.dist-info.
Environment versions_of(const std::set<std::string>& python_libraries) {
  constexpr std::string_view kPackages = "-packages/";
  std::set<fs::path> packages;
  for (const std::string& library : python_libraries)
    packages.insert(library.substr(0, library.find('/', library.find(kPackages) + kPackages.size())));
  Environment versions;
  for (const fs::path& package : packages) {
    const std::string name = package.filename();
    if (!is_gpu_package(name)) continue;
    std::error_code unreadable;
    for (const fs::path& entry : fs::directory_iterator{package.parent_path(), unreadable}) {
      const std::string stem = entry.stem();
      const std::string distribution = stem.substr(0, stem.find('-'));
      const bool is_its = distribution == name || distribution == "pytorch_" + name ||
                          distribution.starts_with(name + "_cuda");
      if (is_its && entry.extension() == ".dist-info")
        versions[name + "_version"] = stem.substr(stem.find('-') + 1);
    }
  }
  return versions;
}

}  // namespace

Command under_the_tracer(Command command, const fs::path& folder) {
  const fs::path tracer = helpers_folder() / "libkernelgate_trace.so";
  if (!fs::exists(tracer)) {
    throw Stop{Effect::undecided, "Nothing can be traced without " + tracer.string() + '.',
               "Install KernelGate whole: the program needs the folder lib beside its bin."};
  }
  command.environment[kInjectionVariable] = tracer;
  command.environment["NVTX_INJECTION64_PATH"] = tracer;
  command.environment[kTraceFolderVariable] = fs::absolute(folder);
  return command;
}

Run read_trace(const fs::path& folder, const TraceOptions& options) {
  Trace trace = read_logs(folder);
  const auto hashes = hashes_by_symbol(folder);
  const Identify identify = [&](const std::string& symbol) {
    Kernel kernel{.name = machine::kernel_name(symbol)};
    if (const auto found = hashes.find(symbol); found != hashes.end()) {
      const std::set<std::string>& all = found->second;
      kernel.code = all.size() == 1 ? *all.begin() : digest(join({all.begin(), all.end()}));
    }
    return kernel;
  };
  Run run{.environment = versions_of(trace.python_libraries)};
  run.benchmarks = benchmarks_in(std::move(trace), options, identify);
  return run;
}

}  // namespace kg::gate
