#pragma once

#include <dlfcn.h>
#include <link.h>

#include <string>

namespace kg::machine {

// A driver library, loaded at run time so that the gate builds and starts on machines without one.
// It is never unloaded: these libraries keep threads and exit handlers.
class Library {
 public:
  // Where the file's name comes from the environment, the driver loads that file too.
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint)
  explicit Library(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) problem_ = dlerror();
  }

  // Why it did not load, or "".
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // Where the loader found it, or "".
  [[nodiscard]] std::string path() const {
    link_map* found = nullptr;
    const bool is_known =
        handle_ != nullptr && dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&found)) == 0;
    return is_known ? found->l_name : "";
  }

  static constexpr int kNoSuchFunction = -1;

  // Calls a C function that returns a status, 0 for success. The arguments' types must be exactly its own.
  template <class... Arguments>
  [[nodiscard]] int call(const char* name, Arguments... arguments) const {
    void* function = handle_ == nullptr ? nullptr : dlsym(handle_, name);
    return function == nullptr ? kNoSuchFunction
                               : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

 private:
  void* handle_;
  std::string problem_;
};

}  // namespace kg::machine
