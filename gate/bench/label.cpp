#include "bench/label.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "kernelgate/cuda/device.hpp"
#include "machine/cubin.hpp"

namespace kg::detail {
namespace {

// A library can launch a great many; the label is repeated in every row.
constexpr std::size_t kMostKernels = 16;

std::string code_hash_of(const std::string& symbol) {
  static const std::vector<machine::KernelCode> in_this_program = machine::kernels_in_file("/proc/self/exe");
  // Of the versions for several architectures, the card runs the newest that it can.
  const int capability = compute_capability();
  const machine::KernelCode* best = nullptr;
  for (const machine::KernelCode& code : in_this_program) {
    if (code.symbol != symbol || code.architecture > capability ||
        code.architecture / 10 != capability / 10) {
      continue;
    }
    if (best == nullptr || code.architecture > best->architecture) best = &code;
  }
  return best == nullptr ? "" : best->hash;
}

}  // namespace

std::string make_label(const Measurement& measurement, const std::string& source) {
  std::map<std::string, nlohmann::json> by_name;
  for (const KernelLaunch& launch : measurement.launches) {
    const std::string name = machine::kernel_name(launch.symbol);
    if (const auto known = by_name.find(name); known != by_name.end()) {
      known->second["launches"] = known->second["launches"].get<int>() + 1;
    } else if (by_name.size() < kMostKernels) {
      by_name[name] = {{"name", name},
                       {"launches", 1},
                       {"grid", fmt::format("{}", fmt::join(launch.grid, "x"))},
                       {"block", fmt::format("{}", fmt::join(launch.block, "x"))},
                       {"registers", launch.registers},
                       {"local_bytes", launch.local_bytes},
                       {"shared_bytes", launch.shared_bytes},
                       {"occupancy", launch.occupancy},
                       {"code", code_hash_of(launch.symbol)}};
    }
  }
  nlohmann::json label{{"kernelgate", 1}, {"mode", name_of(measurement.mode)}, {"source", source}};
  label["kernels"] = nlohmann::json::array();
  for (const auto& [name, kernel] : by_name) label["kernels"].push_back(kernel);
  return label.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kg::detail
