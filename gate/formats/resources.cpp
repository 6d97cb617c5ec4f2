#include "formats/resources.hpp"

#include <charconv>
#include <sstream>

#include "formats/json.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Resources, registers, spill_bytes, stack_bytes, shared_bytes, threads,
                                   resident_warps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ResourceChange, date, reason, kernels, removed)

namespace {

constexpr int kResourcesFormat = 1;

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

}  // namespace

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

}  // namespace kg::gate
