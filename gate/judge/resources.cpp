#include "judge/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "formats/json.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resources, registers, spill_bytes, stack_bytes, shared_bytes, threads,
                                   resident_warps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResourceChange, date, reason, kernels)

namespace {

// The number that ends where `label` starts, or 0.
int number_before(std::string_view line, std::string_view label) {
  const std::size_t end = line.find(label);
  if (end == std::string_view::npos || end == 0) return 0;
  const std::string_view digits =
      line.substr(0, end).substr(line.find_last_not_of("0123456789", end - 1) + 1);
  int number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

struct Multiprocessor {
  int warps;
  int blocks;
  int shared_kib;
  int reserved_shared_bytes;  // for each block
};

// From the CUDA programming guide's table of compute capabilities.
Multiprocessor multiprocessor_of(const std::string& architecture) {
  switch (number_before(architecture.substr(0, architecture.find_last_of("0123456789") + 1) + ' ', " ")) {
    case 70: return {64, 32, 96, 0};
    case 75: return {32, 16, 64, 0};
    case 80: return {64, 32, 164, 1024};
    case 86: return {48, 16, 100, 1024};
    case 87: return {48, 16, 164, 1024};
    case 89:
    case 120:
    case 121: return {48, 24, 100, 1024};
    default: return {64, 32, 228, 1024};  // sm_90 and sm_100
  }
}

int round_up(int value, int step) {
  return (value + step - 1) / step * step;
}

std::string describe_changes(const Resources& before, const Resources& after) {
  std::vector<std::string> changes;
  for (const auto& [what, member] : {std::pair{"registers", &Resources::registers},
                                     {"spill bytes", &Resources::spill_bytes},
                                     {"stack bytes", &Resources::stack_bytes},
                                     {"shared bytes", &Resources::shared_bytes},
                                     {"threads", &Resources::threads},
                                     {"resident warps", &Resources::resident_warps}}) {
    if (before.*member != after.*member) {
      changes.push_back(fmt::format("{} {} -> {}", what, before.*member, after.*member));
    }
  }
  return join(changes);
}

}  // namespace

std::vector<CompiledKernel> parse_ptxas_log(std::string_view log) {
  std::vector<CompiledKernel> kernels;
  bool about_the_kernel = false;  // and not about a function that it calls
  std::istringstream lines{std::string{log}};
  for (std::string line; std::getline(lines, line);) {
    if (line.find("Compiling entry function") != std::string::npos) {
      std::istringstream parts{line};
      std::string between;
      CompiledKernel& kernel = kernels.emplace_back();
      for (std::string* part : {&between, &kernel.symbol, &between, &kernel.architecture}) {
        std::getline(parts, *part, '\'');
      }
    } else if (kernels.empty()) {
      continue;
    } else if (line.find("Function properties for ") != std::string::npos) {
      about_the_kernel = line.ends_with(' ' + kernels.back().symbol);
    } else if (about_the_kernel && line.find(" bytes stack frame") != std::string::npos) {
      kernels.back().resources.stack_bytes = number_before(line, " bytes stack frame");
      kernels.back().resources.spill_bytes = number_before(line, " bytes spill stores");
    } else if (line.find(": Used ") != std::string::npos) {
      kernels.back().resources.registers = number_before(line, " registers");
      kernels.back().resources.shared_bytes = number_before(line, " bytes smem");
    }
  }
  return kernels;
}

int resident_warps(const Resources& resources, const std::string& architecture) {
  // Each quarter of an SM has 16,384 registers, and gives them to a warp 256 at a time.
  constexpr int kQuarters = 4;
  constexpr int kRegistersPerQuarter = 16384;
  const Multiprocessor sm = multiprocessor_of(architecture);
  const int block_warps = round_up(std::max(resources.threads, 1), 32) / 32;
  const int warps_by_registers =
      kQuarters * (kRegistersPerQuarter / round_up(32 * std::max(resources.registers, 1), 256));
  const int block_shared = round_up(std::max(resources.shared_bytes + sm.reserved_shared_bytes, 1),
                                    sm.reserved_shared_bytes == 0 ? 256 : 128);
  return block_warps * std::min({sm.blocks, sm.warps / block_warps, warps_by_registers / block_warps,
                                 sm.shared_kib * 1024 / block_shared});
}

ResourceBaseline parse_resources(std::string bytes, const std::string& file) {
  const Json document = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format(document, "resources", kResourcesFormat);
    return ResourceBaseline{field<KernelResources>(document, "kernels"),
                            field<std::vector<ResourceChange>>(document, "history", {})};
  });
}

std::string format_resources(const ResourceBaseline& baseline) {
  return format_json({{"format", kResourcesFormat},
                      {"kind", "resources"},
                      {"kernels", baseline.kernels},
                      {"history", baseline.history}},
                     2);
}

std::string resource_regression(const Resources& before, const Resources& after) {
  std::vector<std::string> regressions;
  if (after.spill_bytes > before.spill_bytes) {
    regressions.emplace_back(before.spill_bytes == 0 ? "it now spills" : "it spills more");
  }
  if (after.resident_warps < before.resident_warps) regressions.emplace_back("it lost occupancy");
  return regressions.empty()
             ? ""
             : fmt::format("{} ({})", join(regressions, " and "), describe_changes(before, after));
}

Verdict compare_resources(const KernelResources& before, const KernelResources& after,
                          const std::string& architecture, bool blocking) {
  Verdict verdict;
  const auto report = [&](Effect effect, const std::string& kernel, const std::string& text) {
    verdict.add_finding(effect, fmt::format("{} on {}: {}", kernel, architecture, text));
  };
  for (const auto& [name, now] : after) {
    const auto old = before.find(name);
    if (now.resident_warps == 0) {
      report(Effect::fail, name,
             fmt::format("a block of {} threads with {} registers and {} shared bytes does not fit an SM",
                         now.threads, now.registers, now.shared_bytes));
    } else if (old == before.end()) {
      // Otherwise deleting or renaming a kernel's entry would hide its spill.
      if (!before.empty()) {
        report(blocking && now.spill_bytes != 0 ? Effect::fail : Effect::pass, name,
               fmt::format("new, with {} registers and {} spill bytes", now.registers, now.spill_bytes));
      }
    } else if (const std::string regression = resource_regression(old->second, now); !regression.empty()) {
      report(blocking ? Effect::fail : Effect::pass, name, regression);
    } else if (old->second != now) {
      report(Effect::pass, name, describe_changes(old->second, now));
    }
  }
  for (const auto& [name, old] : before) {
    if (!after.contains(name)) report(Effect::pass, name, "no longer built");
  }
  return verdict;
}

}  // namespace kg::gate
