// Checked calls into a library that is loaded at run time.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace kg::trace {

class Functions {
 public:
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): kernelgate names the file for its own child
  explicit Functions(const char* file) : handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error{dlerror()};
  }

  // The arguments' types must be exactly the function's own. Returns its status, which is 0 for success.
  template <class... Arguments>
  [[nodiscard]] int status_of(const char* name, Arguments... arguments) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw std::runtime_error{std::string{name} + " is missing"};
    return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int status = status_of(name, arguments...); status != 0)
      throw std::runtime_error{std::string{name} + " failed with error " + std::to_string(status)};
  }

 private:
  void* handle_;
};

}  // namespace kg::trace
