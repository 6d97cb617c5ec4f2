#include "store/toolkit.hpp"

#include "formats/cmake_cache.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace kg::gate {

std::string find_in_the_toolkit(const Suite& suite, const std::string& program) {
  namespace fs = std::filesystem;
  CmakeCache cache = parse_cmake_cache(bytes_if_present(suite.build_dir / "CMakeCache.txt"));
  std::vector<std::string> folders{setting("PATH")};
  for (const std::string& nvcc : {cache["CMAKE_CUDA_COMPILER"].value, setting("CUDACXX")}) {
    std::error_code missing;
    if (const fs::path file = fs::canonical(nvcc, missing); !missing) folders.push_back(file.parent_path());
  }
  if (!setting("CUDA_HOME").empty()) folders.push_back(fs::path{setting("CUDA_HOME")} / "bin");
  folders.emplace_back("/usr/local/cuda/bin");
  for (const std::string& path : folders) {
    const std::string found = find_on_the_path(program, path);
    if (!found.empty() && execute({.arguments = {found, "--version"}}).ok()) return found;
  }
  return "";
}

}  // namespace kg::gate
