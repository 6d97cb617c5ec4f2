#include "race/sites.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/nvdisasm.hpp"
#include "machine/cubin.hpp"
#include "model/kernel_names.hpp"
#include "support/process.hpp"

namespace kg::gate {

std::string plain_name(const std::string& symbol) {
  const std::string name = template_name(machine::kernel_name(symbol));
  return name.substr(name.rfind(':') + 1);
}

const Sites::Lines& Sites::lines_in(const Target& kernel) {
  const auto [place, is_new] = lines_.try_emplace(kernel.key);
  if (!is_new || kernel.cubin.empty() || disassembler_.empty()) return place->second;
  std::map<std::string, std::uint32_t> starts{{kernel.name, 0}};
  for (const auto& [start, symbol] : kernel.callees) starts.emplace(symbol, start);
  for (const machine::KernelCode& code : machine::kernels_in_file(kernel.cubin)) {
    if (!starts.contains(code.symbol)) continue;
    const Exit exit =
        execute({.arguments = {disassembler_, "--print-code", "--print-line-info-inline",
                               "--cuda-function-index", std::to_string(code.symbol_index), kernel.cubin},
                 .output = Output::data});
    for (Instruction& each : parse_listing(exit.output))
      place->second.emplace(starts[code.symbol] + each.offset, std::move(each.lines));
  }
  return place->second;
}

bool Sites::is_a_helper(const std::string& file) {
  const auto [place, is_new] =
      is_a_helper_.try_emplace(file, file.find("/triton/language/") != std::string::npos);
  std::error_code absent;
  const std::filesystem::path folder = std::filesystem::path{file}.lexically_normal().parent_path();
  // atomicAdd and the like lie beside that header, or one folder down.
  if (is_new && (std::filesystem::exists(folder / "cuda_runtime.h", absent) ||
                 std::filesystem::exists(folder.parent_path() / "cuda_runtime.h", absent)))
    place->second = true;
  return place->second;
}

std::vector<SourceLine> Sites::lines_at(const Target& kernel, std::uint32_t offset) {
  const Lines& lines = lines_in(kernel);
  const auto found = lines.find(offset);
  if (found == lines.end()) return {};
  const auto first =
      std::ranges::find_if(found->second, [&](const SourceLine& line) { return !is_a_helper(line.file); });
  return {first == found->second.end() ? found->second.begin() : first, found->second.end()};
}

std::string Sites::name_of(const Target& target, std::uint32_t offset) {
  if (target.is_a_call) {
    const bool is_a_launch = !target.name.starts_with("cuMem") && target.name != "cuGraphLaunch";
    return is_a_launch ? "launch:" + plain_name(target.name) : target.name;
  }
  const std::vector<SourceLine> lines = lines_at(target, offset);
  if (lines.empty()) return fmt::format("{}+{:#x}", plain_name(target.name), offset);
  return fmt::format("{}:{}", std::filesystem::path{lines.front().file}.filename().string(),
                     lines.front().number);
}

Interest Sites::interest_in(const Target& target, std::uint32_t offset) {
  if (target.cubin.empty()) return Interest::usual;
  // Disassembling takes a while.
  const auto [place, is_new] = may_have_changed_.try_emplace(target.key);
  if (is_new) place->second = changes_.names_a_file_in(read_file(target.cubin));
  return place->second ? changes_.interest_in(lines_at(target, offset)) : Interest::usual;
}

}  // namespace kg::gate
