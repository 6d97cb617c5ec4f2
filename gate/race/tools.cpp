#include "race/tools.hpp"

#include <fmt/format.h>

#include "builds/cache.hpp"
#include "model/verdict.hpp"
#include "store/toolkit.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// As NVIDIA's installers, conda, pip and Debian lay it out.
std::string library_beside(const std::string& program) {
  if (program.empty()) return "";
  for (const char* folder :
       {".", "../compute-sanitizer", "../lib", "../lib/nvidia-cuda-toolkit/compute-sanitizer"}) {
    const fs::path file = fs::canonical(program).parent_path() / folder / "libsanitizer-public.so";
    if (fs::exists(file)) return file.lexically_normal();
  }
  return "";
}

void compile_patch(RaceTools& tools, const std::string& nvcc, const Card& card) {
  const fs::path sources = helpers_folder() / "race";
  const std::string architecture = fmt::format("-arch=sm_{}", card.capability());
  const std::string all = read_file(sources / "patch.cu") + read_file(sources / "model/delays.hpp") +
                          architecture + execute({.arguments = {nvcc, "--version"}}).output;
  tools.patch = cache_root() / fmt::format("delays-{}.fatbin", digest(all));
  if (fs::exists(tools.patch)) return;
  const TemporaryFolder folder;
  const fs::path draft = folder.path() / "patch.fatbin";
  std::vector<std::string> words{nvcc,         "-std=c++17", "--fatbin", "--compile-as-tools-patch",
                                 architecture, "-I",         sources,    sources / "patch.cu",
                                 "-o",         draft};
  if (const std::string host = setting("CUDAHOSTCXX"); !host.empty())
    words.insert(words.end(), {"-ccbin", host});
  const Exit exit = execute({.arguments = words, .limit = std::chrono::minutes{5}});
  if (exit.ok()) {
    write_file(tools.patch, read_file(draft));
  } else {
    tools.obstacle = {{Why::patch_does_not_compile, exit.describe_errors()}};
  }
}

}  // namespace

RaceTools find_race_tools(const Suite& suite, const Card& card) {
  RaceTools tools{.library = helpers_folder() / "libkernelgate_race.so",
                  .sanitizer = library_beside(find_in_the_toolkit(suite, "compute-sanitizer")),
                  .disassembler = find_in_the_toolkit(suite, "nvdisasm")};
  if (!fs::exists(tools.library)) {
    throw Stop{Effect::undecided, "Nothing can be delayed without " + tools.library + '.',
               "Install KernelGate whole: the program needs the folder lib beside its bin."};
  }
  const std::string nvcc = find_in_the_toolkit(suite, "nvcc");
  if (tools.sanitizer.empty()) {
    tools.obstacle = {Why::sanitizer_library_not_installed};
  } else if (nvcc.empty()) {
    tools.obstacle = {Why::delays_need_nvcc};
  } else {
    compile_patch(tools, nvcc, card);
  }
  return tools;
}

}  // namespace kg::gate
