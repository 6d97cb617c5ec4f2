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

// What stands after `opening`, up to `closing` or the end of the line. "" if there is no such opening.
std::string text_after(std::string_view line, std::string_view opening, char closing = '\n') {
  const std::size_t start = line.find(opening);
  if (start == std::string_view::npos) return "";
  const std::string_view rest = line.substr(start + opening.size());
  return std::string{rest.substr(0, rest.find(closing))};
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

PtxasLog parse_ptxas_log(std::string_view log) {
  PtxasLog parsed;
  std::vector<CompiledKernel>& kernels = parsed.kernels;
  std::string subject;  // of the next line of properties
  std::istringstream lines{std::string{log}};
  for (std::string line; std::getline(lines, line);) {
    if (const std::string symbol = text_after(line, "Compiling entry function '", '\''); !symbol.empty()) {
      kernels.push_back({.symbol = symbol, .architecture = text_after(line, "' for '", '\'')});
    } else if (line.find("Function properties for ") != std::string::npos) {
      subject = text_after(line, "Function properties for ");
    } else if (line.find(" bytes stack frame") != std::string::npos) {
      const int spill_bytes = number_before(line, " bytes spill stores");
      if (!kernels.empty() && subject == kernels.back().symbol) {
        kernels.back().resources.stack_bytes = number_before(line, " bytes stack frame");
        kernels.back().resources.spill_bytes = spill_bytes;
      } else {
        parsed.functions.push_back({subject, spill_bytes, kernels.size()});
      }
    } else if (!kernels.empty() && line.find(": Used ") != std::string::npos) {
      kernels.back().resources.registers = number_before(line, " registers");
      kernels.back().resources.shared_bytes = number_before(line, " bytes smem");
    }
  }
  return parsed;
}

std::vector<CompiledKernel> parse_nvlink_log(std::string_view log) {
  std::vector<CompiledKernel> kernels;
  std::istringstream lines{std::string{log}};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("nvlink info")) continue;
    if (const std::string symbol = text_after(line, "Function properties for '", '\''); !symbol.empty()) {
      kernels.push_back({.symbol = symbol, .architecture = text_after(line, "(target: ", ')')});
    } else if (!kernels.empty() && line.find(": used ") != std::string::npos) {
      kernels.back().resources = {.registers = number_before(line, " registers"),
                                  .stack_bytes = number_before(line, " stack"),
                                  .shared_bytes = number_before(line, " bytes smem")};
    }
  }
  return kernels;
}

}  // namespace kg::gate
