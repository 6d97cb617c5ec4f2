#include "formats/ncu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "formats/csv.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

constexpr std::array<std::pair<const char*, double InstructionCounts::*>, 6> kInstructionMetrics{
    {{"inst_executed", &InstructionCounts::executed},
     {"thread_inst_executed_true", &InstructionCounts::threads},
     {"memory_l2_theoretical_sectors_global", &InstructionCounts::sectors},
     {"memory_l2_theoretical_sectors_global_ideal", &InstructionCounts::ideal_sectors},
     {"memory_l1_wavefronts_shared", &InstructionCounts::wavefronts},
     {"memory_l1_wavefronts_shared_ideal", &InstructionCounts::ideal_wavefronts}}};
constexpr std::string_view kStallPrefix = "smsp__pcsamp_warps_issue_stalled_";

// Only whole numbers are read, so it does not matter how the locale groups their digits.
double whole_number(std::string_view text) {
  double value = 0;
  for (const char digit : text) {
    if (digit >= '0' && digit <= '9') value = 10 * value + (digit - '0');
  }
  return value;
}

// "60 (0x7f00: 20; 0x7f10: 40)" gives a value for each address.
std::map<std::uint64_t, double> instances_in(const std::string& cell) {
  std::map<std::uint64_t, double> values;
  for (const std::string& item : lines_of(cell.substr(cell.find('(') + 1), ';')) {
    if (const std::size_t colon = item.find(':'); colon != std::string::npos)
      values[std::strtoull(item.c_str(), nullptr, 16)] = whole_number(item.substr(colon));
  }
  return values;
}

// The rows are the names, their units, and then one for each launch.
std::map<std::string, std::string> first_launch_in(const std::string& log) {
  std::string table;
  for (const std::string& line : lines_of(log)) table += line.starts_with('"') ? line + '\n' : "";
  std::vector<CsvRow> rows;
  read_csv(table, ',', [&](const CsvRow& row, std::size_t) { rows.push_back(row); });
  std::map<std::string, std::string> cells;
  for (std::size_t i = 0; rows.size() > 2 && i < std::min(rows[0].size(), rows[2].size()); ++i)
    cells[rows[0][i]] = rows[2][i];
  return cells;
}

}  // namespace

std::vector<std::string> profile_options() {
  std::string metrics =
      "group:smsp__pcsamp_warp_stall_reasons,dram__bytes_read.sum,dram__bytes_write.sum,"
      "gpu__time_duration.sum,sm__warps_active.sum,sm__cycles_elapsed.sum";
  for (const auto& [name, member] : kInstructionMetrics) metrics += std::string{","} + name;
  return {"--metrics=" + metrics, "--csv", "--page=raw", "--print-units=base",
          "--print-metric-instances=details"};
}

std::optional<Profile> parse_profile(const std::string& log) {
  std::map<std::string, std::string> cells = first_launch_in(log);
  const std::map<std::uint64_t, double> executed = instances_in(cells["inst_executed"]);
  if (executed.empty()) return std::nullopt;
  const auto number = [&](const std::string& name) {
    return whole_number(cells[name].substr(0, cells[name].find('(')));
  };
  const auto dimensions = [&](const std::string& stem) {
    return fmt::format("{}x{}x{}", number(stem + 'x'), number(stem + 'y'), number(stem + 'z'));
  };
  Profile profile{.grid = dimensions("launch__grid_dim_"), .block = dimensions("launch__block_dim_")};
  // Where a kernel calls other functions, one of those may lie before it.
  const std::map<std::uint64_t, double> functions = instances_in(cells["launch__function_pcs"]);
  const auto start =
      functions.empty() ? executed.begin()->first : static_cast<std::uint64_t>(functions.begin()->second);
  for (const auto& [name, member] : kInstructionMetrics) {
    for (const auto& [address, value] : instances_in(cells[name]))
      profile.instructions[address - start].*member = value;
  }
  for (const auto& [name, cell] : cells) {
    if (!name.starts_with(kStallPrefix)) continue;
    for (const auto& [address, samples] : instances_in(cell)) {
      if (samples > 0)
        profile.instructions[address - start].stalls[name.substr(kStallPrefix.size())] = samples;
    }
  }
  profile.dram_bytes = number("dram__bytes_read.sum") + number("dram__bytes_write.sum");
  // Twice a clock, which is in kHz. The width is in bits, and the time in ns.
  profile.peak_dram_bytes = 2 * number("device__attribute_memory_clock_rate") * 1e-6 *
                            number("device__attribute_global_memory_bus_width") / 8 *
                            number("gpu__time_duration.sum");
  profile.active_warps = number("sm__warps_active.sum") / std::max(number("sm__cycles_elapsed.sum"), 1.0);
  return profile;
}

}  // namespace kg::gate
