#include "measure/sources/python_packages.hpp"

#include <algorithm>
#include <filesystem>

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

struct Package {
  fs::path site;  // the folder that it is installed in
  std::string name;

  auto operator<=>(const Package&) const = default;
};

// A package is named by its folder. NVIDIA's all share the folder nvidia, so there the library names it.
std::set<Package> packages_of(const std::set<std::string>& libraries) {
  constexpr std::string_view kSite = "-packages/";
  std::set<Package> packages;
  for (const std::string& library : libraries) {
    const std::string path = fs::path{library}.lexically_normal();  // a run path goes through ".."
    const std::size_t site = path.rfind(kSite);
    if (site == std::string::npos) continue;
    const std::size_t start = site + kSite.size();
    std::string name = path.substr(start, path.find('/', start) - start);
    if (const std::string file = fs::path{path}.filename(); name == "nvidia" && file.starts_with("lib"))
      name = file.substr(3, file.find('.') - 3);
    packages.insert({path.substr(0, start), name});
  }
  return packages;
}

// "cudnn" for nvidia_cudnn_cu13, "triton" for pytorch_triton, and "cupy" for cupy_cuda13x.
std::string package_in(std::string distribution) {
  for (const std::string_view maker : {"nvidia_", "pytorch_"}) {
    if (distribution.starts_with(maker)) distribution.erase(0, maker.size());
  }
  return distribution.substr(0, std::min(distribution.find("_cuda1"), distribution.find("_cu1")));
}

}  // namespace

// Beside a package, pip leaves DISTRIBUTION-VERSION.dist-info.
Environment gpu_package_versions(const std::set<std::string>& libraries) {
  Environment versions;
  for (const Package& package : packages_of(libraries)) {
    if (!is_gpu_package(package.name)) continue;
    std::error_code unreadable;
    for (const fs::path& entry : fs::directory_iterator{package.site, unreadable}) {
      const std::string stem = entry.stem();
      const std::size_t dash = stem.find('-');
      if (entry.extension() == ".dist-info" && package_in(stem.substr(0, dash)) == package.name)
        versions[package.name + "_version"] = stem.substr(dash + 1);
    }
  }
  return versions;
}

bool has_a_closed_pool(const std::set<std::string>& libraries) {
  return std::ranges::any_of(packages_of(libraries), [](const Package& package) {
    // JAX loads its plug-in only when it uses the GPU.
    return package.name == "cupy" || package.name == "jax_plugins" || package.name == "rmm";
  });
}

}  // namespace kg::gate
