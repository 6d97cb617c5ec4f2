#include "explain/tools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/ncu.hpp"
#include "formats/nvdisasm.hpp"
#include "machine/cubin.hpp"
#include "measure/sources/tracing.hpp"
#include "store/toolkit.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Triton brings one along, for a machine without the toolkit.
std::string find_disassembler(const Suite& suite, const TracedCall& call) {
  if (std::string found = find_in_the_toolkit(suite, "nvdisasm"); !found.empty()) return found;
  for (const fs::path library : read_logs(call.folder->path()).python_libraries) {
    const fs::path own = library.parent_path().parent_path() / "backends/nvidia/bin/nvdisasm";
    if (library.filename() == "libtriton.so" && fs::exists(own)) return own;
  }
  return "";
}

// Several modules may define its symbol, as the variants that Triton compiles do. Nothing if the launch does
// not tell which of them ran.
std::optional<Command> disassembling(const std::string& tool, const TracedKernel& traced) {
  const std::string& symbol = traced.call.measured.launch_of.at(traced.kernel.name).symbol;
  std::map<std::string, Command> by_hash;
  std::map<std::string, Command> fitting;
  for (const fs::path& file : files_in(traced.call.folder->path())) {
    if (file.extension() != kCodeExtension) continue;
    for (const machine::KernelCode& code : machine::kernels_in_file(file)) {
      if (code.symbol != symbol) continue;
      by_hash[code.hash] = {.arguments = {tool, "--print-code", "--print-line-info-inline",
                                          "--cuda-function-index", std::to_string(code.symbol_index), file},
                            .output = Output::data};
      if (code.registers == traced.kernel.registers) fitting[code.hash] = by_hash[code.hash];
    }
  }
  if (by_hash.size() > 1) by_hash = fitting;
  return by_hash.size() == 1 ? std::optional{by_hash.begin()->second} : std::nullopt;
}

fs::path log_of(const TracedKernel& traced) {
  return traced.call.folder->path() / "profile.csv";
}

Command profiling(const std::string& tool, const TracedKernel& traced) {
  const LaunchInTrace& launch = traced.call.measured.launch_of.at(traced.kernel.name);
  // By default it would lock the clocks, and read the options in the user's home folder.
  std::vector<std::string> words{tool,
                                 "--config-file=off",
                                 "--clock-control=none",
                                 "--target-processes=all",
                                 "--kernel-name-base=mangled",
                                 "--kernel-name=" + launch.symbol,
                                 fmt::format("--launch-skip={}", launch.earlier_launches),
                                 "--launch-count=1",
                                 "--kill=yes",
                                 "--log-file=" + log_of(traced).string()};
  std::ranges::move(profile_options(), std::back_inserter(words));
  Command command = traced.call.command;
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  return command;
}

Reason why_it_failed(const std::string& log, const Exit& exit) {
  constexpr std::string_view kError = "==ERROR== ";
  const std::string all = log + '\n' + exit.output;
  if (all.find("ERR_NVGPUCTRPERM") != std::string::npos) return Why::counters_are_forbidden;
  for (const std::string& line : lines_of(all)) {
    if (line.starts_with(kError)) return {Why::profiler_failed, line.substr(kError.size())};
  }
  return {Why::profiler_failed, exit.ok() ? "it counted nothing in that kernel" : "it " + exit.status};
}

}  // namespace

std::optional<Pair<Disassembly>> ToolkitTools::disassemble(const Pair<TracedKernel>& kernels) {
  const std::string tool = find_disassembler(suite_, kernels.changed.call);
  if (tool.empty()) {
    note(Why::no_disassembler);
    return std::nullopt;
  }
  const std::optional<Command> of_base = disassembling(tool, kernels.base);
  const std::optional<Command> of_change = disassembling(tool, kernels.changed);
  if (!of_base || !of_change) return std::nullopt;
  Child base{*of_base};
  const Exit own = execute(*of_change);
  const Exit other = base.wait();
  if (!other.ok() || !own.ok()) {
    note({Why::disassembler_failed, (other.ok() ? own : other).describe()});
    return std::nullopt;
  }
  Pair<Disassembly> listings{parse_listing(other.output), parse_listing(own.output)};
  if (listings.base.empty() || listings.changed.empty()) return std::nullopt;
  if (listings.changed.front().lines.empty()) note(Why::no_line_information);
  return listings;
}

std::optional<Pair<Profile>> ToolkitTools::profile(const Pair<TracedKernel>& kernels, bool share_the_card) {
  if (has_no_counters_) return std::nullopt;
  const std::string tool = find_in_the_toolkit(suite_, "ncu");
  if (tool.empty()) {
    note(Why::no_profiler);
    return std::nullopt;
  }
  Child base{profiling(tool, kernels.base)};
  std::optional<Child> changed;
  if (share_the_card) changed.emplace(profiling(tool, kernels.changed));
  const auto finish = [&](Child& child, const TracedKernel& traced) -> std::optional<Profile> {
    const Exit exit = child.wait();
    const std::string log = bytes_if_present(log_of(traced));
    const std::optional<Profile> counted = parse_profile(log);
    if (!counted) {
      note(why_it_failed(log, exit));
      has_no_counters_ = (log + exit.output).find("==ERROR==") != std::string::npos;
    }
    // A program that launches differently in each run may have shown it another launch.
    return counted && counted->grid == traced.kernel.grid && counted->block == traced.kernel.block
               ? counted
               : std::nullopt;
  };
  const std::optional<Profile> before = finish(base, kernels.base);
  if (!before) return std::nullopt;
  const std::optional<Profile> after =
      finish(changed ? *changed : changed.emplace(profiling(tool, kernels.changed)), kernels.changed);
  return after ? std::optional{Pair<Profile>{*before, *after}} : std::nullopt;
}

void ToolkitTools::note(const Reason& notice) {
  if (std::ranges::count(notices_, notice) == 0) notices_.push_back(notice);
}

}  // namespace kg::gate
