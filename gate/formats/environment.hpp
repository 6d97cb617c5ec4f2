// What a result file says of where it was measured.
#pragma once

#include "formats/json.hpp"
#include "model/environment.hpp"

namespace kg::gate {

// Of an object that may hold much else. "torch" is taken for "torch_version".
inline Environment environment_in(const Json& context) {
  Environment environment;
  if (!context.is_object()) return environment;
  for (const auto& [written, value] : context.items()) {
    const std::string key = is_gpu_package(written) ? written + "_version" : written;
    if (is_environment_key(key) && (value.is_string() || value.is_number())) {
      environment[key] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  // Without a GPU's name, only the host's says where it was measured. pytest-benchmark calls that "node".
  for (const char* key : {"host_name", "node"}) {
    if (!environment.contains("gpu_name") && member(context, key).is_string())
      environment["host_name"] = member(context, key).get<std::string>();
  }
  return environment;
}

}  // namespace kg::gate
