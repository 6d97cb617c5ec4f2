#include "machine/cubin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

#include "machine/elf.hpp"

namespace kg::machine {
namespace {

int max_threads_in(std::string_view kernels_info) {
  constexpr std::uint8_t kLaunchBounds = 5;
  for (const std::string_view data : attributes_in(kernels_info, kLaunchBounds)) {
    if (const auto size = read_at<std::array<std::uint32_t, 3>>(data, 0)) {
      const std::uint32_t threads = (*size)[0] * (*size)[1] * (*size)[2];
      return threads <= 1024 ? static_cast<int>(threads) : 0;
    }
  }
  return 0;
}

// By the index of the function's symbol.
std::map<std::size_t, int> registers_in(std::string_view images_info) {
  constexpr std::uint8_t kRegisterCount = 0x2F;
  std::map<std::size_t, int> registers;
  for (const std::string_view data : attributes_in(images_info, kRegisterCount)) {
    if (const auto pair = read_at<std::array<std::uint32_t, 2>>(data, 0))
      registers[pair->front()] = static_cast<int>(pair->back());
  }
  return registers;
}

// Relocatable code puts "__nv_static_<length>_<file id>_" before a file-local symbol.
std::string_view without_file_id(std::string_view symbol) {
  return symbol.starts_with("__nv_static_") ? symbol.substr(symbol.rfind("__Z") + 1) : symbol;
}

// The first values of the image's variables of four bytes, by symbol.
std::map<std::string_view, unsigned> variables_of(Elf* elf, const std::vector<Symbol>& symbols) {
  std::map<std::string_view, unsigned> variables;
  for (const auto& [name, entry] : symbols) {
    if (entry.st_size != sizeof(int)) continue;
    if (const auto value = read_at<unsigned>(contents_of(elf_getscn(elf, entry.st_shndx)), entry.st_value))
      variables[name] = *value;
  }
  return variables;
}

// From each function to those that it calls.
using CallGraph = std::map<std::string_view, std::vector<std::string_view>>;

// The section .nv.callgraph holds pairs of a symbol's index and a value. A negative value starts a list.
CallGraph call_graph_in(std::string_view section, const std::vector<Symbol>& symbols) {
  constexpr std::int32_t kDirectCalls = -1;     // the value is the callee's index
  constexpr std::int32_t kAddressesTaken = -2;  // the value stands for the function's signature
  constexpr std::int32_t kIndirectCalls = -3;   // the value stands for the signature that it calls
  using Record = std::array<std::int32_t, 2>;
  const auto name_at = [&](std::int32_t index) {
    const auto place = static_cast<std::size_t>(index);
    return place < symbols.size() ? symbols[place].name : std::string_view{};
  };
  CallGraph graph;
  std::map<std::int32_t, std::vector<std::string_view>> by_signature;
  std::int32_t list = 0;
  for (std::size_t at = 0; const auto record = read_at<Record>(section, at); at += sizeof(Record)) {
    const auto [function, value] = *record;
    if (value < 0) {
      list = value;
    } else if (list == kDirectCalls) {
      graph[name_at(function)].push_back(name_at(value));
    } else if (list == kAddressesTaken) {
      by_signature[value].push_back(name_at(function));
    } else if (list == kIndirectCalls) {
      std::ranges::copy(by_signature[value], std::back_inserter(graph[name_at(function)]));
    }
  }
  return graph;
}

std::set<std::string> callees_of(std::string_view function, const CallGraph& graph) {
  std::set<std::string> found;
  for (std::vector<std::string_view> waiting{function}; !waiting.empty();) {
    const auto calls = graph.find(waiting.back());
    waiting.pop_back();
    if (calls == graph.end()) continue;
    for (const std::string_view callee : calls->second) {
      if (found.emplace(callee).second) waiting.push_back(callee);
    }
  }
  return found;
}

// What KERNELGATE_DYNAMIC_SHARED_BYTES declares in a kernel. A later declaration's symbol has a suffix.
int bytes_declared_in(const std::string& kernel, const std::map<std::string_view, unsigned>& variables) {
  constexpr unsigned kBeyondAnySm = 1U << 30U;  // for a size that has wrapped round
  const std::string stem =
      fmt::format("_ZZ{}E31kernelgate_dynamic_shared_bytes",
                  kernel.starts_with("_Z") ? kernel.substr(2) : std::to_string(kernel.size()) + kernel);
  unsigned most = 0;
  for (auto each = variables.lower_bound(stem); each != variables.end() && each->first.starts_with(stem);
       ++each)
    most = std::max(most, each->second);
  return static_cast<int>(std::min(most, kBeyondAnySm));
}

int architecture_of(const GElf_Ehdr& header) {
  // The number moved up one byte with version 8 of the CUDA ABI.
  return static_cast<int>((header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U)) & 0xFFU);
}

}  // namespace

bool KernelCode::launches_kernels() const {
  // The functions of dynamic parallelism have several names, by the version of CUDA and by what was inlined.
  return std::ranges::any_of(callees, [](const std::string& function) {
    return function == "cudaGraphLaunch" ||
           ((function.starts_with("cuda") || function.starts_with("__cuda")) &&
            function.find("LaunchDevice") != std::string::npos);
  });
}

std::vector<KernelCode> kernels_of(Elf* cubin) {
  constexpr std::string_view kText = ".text.";
  constexpr unsigned kIsAKernel = 0x10;
  GElf_Ehdr header{};
  if (gelf_getehdr(cubin, &header) == nullptr) return {};
  std::vector<KernelCode> kernels;
  const auto sections = sections_of(cubin);
  const std::vector<Symbol> symbols = symbols_of(cubin);
  const auto variables = variables_of(cubin, symbols);
  const auto calls = sections.find(".nv.callgraph");
  const CallGraph graph = calls == sections.end() ? CallGraph{} : call_graph_in(calls->second, symbols);
  std::map<std::string_view, std::size_t> indices;
  for (std::size_t i = 0; i < symbols.size(); ++i) indices.emplace(symbols[i].name, i);
  std::map<std::size_t, int> registers =
      registers_in(sections.contains(".nv.info") ? sections.at(".nv.info") : "");
  for (const auto& [name, code] : sections) {
    if (!name.starts_with(kText)) continue;
    const std::string symbol{name.substr(kText.size())};
    const std::size_t index = indices[name.substr(kText.size())];
    const auto info = sections.find(".nv.info." + symbol);
    kernels.push_back({symbol, architecture_of(header),
                       info == sections.end() ? 0 : max_threads_in(info->second), hash_of(code),
                       bytes_declared_in(std::string{without_file_id(symbol)}, variables),
                       callees_of(symbol, graph), index, registers[index],
                       index < symbols.size() && (symbols[index].entry.st_other & kIsAKernel) != 0});
  }
  return kernels;
}

std::vector<KernelCode> kernels_in(std::string_view bytes) {
  std::vector<KernelCode> kernels;
  for_each_cubin(bytes,
                 [&](Elf* cubin) { std::ranges::move(kernels_of(cubin), std::back_inserter(kernels)); });
  return kernels;
}

std::string without_path_hashes(std::string bytes) {
  constexpr std::size_t kDigits = 8;
  for (const std::string_view start : {"_GLOBAL__N__", "_INTERNAL_"}) {
    for (std::size_t at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at)) {
      at += start.size();
      if (bytes.find_first_not_of("0123456789abcdef", at) == at + kDigits && bytes[at + kDigits] == '_')
        bytes.replace(at, kDigits, kDigits, '0');
    }
  }
  return bytes;
}

std::vector<KernelCode> kernels_in_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return kernels_in(bytes.view());
}

std::string kernel_name(const std::string& symbol) {
  const std::string mangled{without_file_id(symbol)};
  if (!mangled.starts_with("_Z")) return symbol;
  std::string name = boost::core::demangle(mangled.c_str());
  boost::erase_all(name, "(anonymous namespace)::");
  if (name.starts_with("void ")) name.erase(0, 5);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace kg::machine
