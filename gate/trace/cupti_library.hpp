#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace kg::trace {

// Its handle. Throws std::runtime_error if it is not installed.
inline void* load_cupti() {
  if (const char* file = std::getenv("KERNELGATE_CUPTI"); file != nullptr && *file != '\0') {
    // The user names a library for their own process.
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint)
    if (void* handle = dlopen(file, RTLD_NOW)) return handle;
    throw std::runtime_error{std::string{"CUPTI could not be loaded from KERNELGATE_CUPTI: "} + dlerror()};
  }
  std::vector<std::string> files{"libcupti.so.13", "libcupti.so.12"};
  const char* home = std::getenv("CUDA_HOME");
  for (const char* folder : {"/extras/CUPTI/lib64", "/lib64", "/lib"})
    files.push_back(std::string{home == nullptr ? "/usr/local/cuda" : home} + folder + "/libcupti.so");
  // A process must not hold two, and PyTorch brings its own.
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const std::string& file : files) {
      if (void* handle = dlopen(file.c_str(), mode)) return handle;
    }
  }
  throw std::runtime_error{"CUPTI was not found; install it, or set KERNELGATE_CUPTI to its libcupti.so"};
}

}  // namespace kg::trace
