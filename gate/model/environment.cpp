#include "model/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include "model/gpus.hpp"

namespace kg::gate {
namespace {

bool same_value(const std::string& key, const std::string& before, const std::string& after) {
  if (before == after) return true;
  // Drivers reserve different amounts of the same card's memory. Turning ECC on or off changes more than
  // this.
  constexpr double kMemoryTolerance = 0.03;
  return key == "gpu_memory_mib" &&
         std::abs(std::strtod(after.c_str(), nullptr) / std::strtod(before.c_str(), nullptr) - 1) <=
             kMemoryTolerance;
}

std::vector<std::string> differences(const Environment& before, const Environment& after,
                                     const std::vector<std::string>& keys) {
  std::vector<std::string> found;
  for (const std::string& key : keys) {
    const std::string old_value = value_of(before, key);
    const std::string new_value = value_of(after, key);
    if (!old_value.empty() && !new_value.empty() && !same_value(key, old_value, new_value)) {
      found.push_back(fmt::format("{} {} -> {}", key, old_value, new_value));
    }
  }
  return found;
}

std::vector<std::string> lower_case_words(const std::string& text) {
  std::vector<std::string> words{""};
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (std::isalnum(byte) != 0) {
      words.back() += static_cast<char>(std::tolower(byte));
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

bool is_software_key(const std::string& key) {
  // These are Google Benchmark's own, and a second name for Python's.
  return key.ends_with("_version") && key != "library_version" && key != "json_schema_version" &&
         key != "python_implementation_version";
}

}  // namespace

bool is_environment_key(const std::string& key) {
  return key.starts_with("gpu_") || is_software_key(key) || key == "compiler_flags" || key == "commit";
}

bool is_gpu_package(const std::string& name) {
  constexpr std::array kNames{"torch", "triton", "jaxlib",   "cupy",     "cudnn", "cublas",
                              "cufft", "curand", "cusolver", "cusparse", "nccl"};
  return std::ranges::find(kNames, name) != kNames.end();
}

Environment software_in(const Environment& environment) {
  Environment software = environment;
  std::erase_if(software, [](const auto& item) { return !is_software_key(item.first); });
  return software;
}

std::string value_of(const Environment& environment, const std::string& key) {
  const auto found = environment.find(key);
  return found == environment.end() ? "" : found->second;
}

std::vector<std::string> hardware_differences(const Environment& before, const Environment& after) {
  return differences(before, after,
                     {"gpu_name", "gpu_sm_count", "gpu_memory_mib", "gpu_power_limit_w", "gpu_mig_profile"});
}

std::vector<std::string> host_differences(const Environment& before, const Environment& after) {
  return differences(before, after, {"host_name"});
}

std::vector<std::string> changed_software(const Environment& before, const Environment& after) {
  std::vector<std::string> keys;
  for (const auto& [key, version] : before) {
    if (is_software_key(key) && !differences(before, after, {key}).empty()) keys.push_back(key);
  }
  return keys;
}

std::vector<std::string> software_differences(const Environment& before, const Environment& after) {
  return differences(before, after, changed_software(before, after));
}

std::vector<std::string> flag_differences(const Environment& before, const Environment& after) {
  return differences(before, after, {"compiler_flags"});
}

std::string gpu_key(const Environment& environment) {
  const std::vector<std::string> words = lower_case_words(value_of(environment, "gpu_name"));
  for (const std::string& word : words) {
    if (find_gpu_model(word) != nullptr) return word;
  }
  return join(words, "-");
}

bool names_card(const std::string& name, const Environment& environment) {
  const std::string wanted = join(lower_case_words(name), "");
  const std::vector<std::string> words = lower_case_words(value_of(environment, "gpu_name"));
  for (auto first = words.begin(); first != words.end(); ++first) {
    for (auto last = first; last != words.end(); ++last) {
      if (join({first, last + 1}, "") == wanted) return true;
    }
  }
  return false;
}

std::string hardware_key(const Environment& environment) {
  const auto with_unit = [&](const char* key, const char* unit) {
    return environment.contains(key) ? environment.at(key) + unit : "";
  };
  return join(
      lower_case_words(join({value_of(environment, "gpu_name"), with_unit("gpu_sm_count", "sm"),
                             with_unit("gpu_memory_mib", "mib"), with_unit("gpu_power_limit_w", "w")})),
      "-");
}

std::string describe(const Environment& environment) {
  std::vector<std::string> parts;
  const auto add = [&](const char* label, const std::string& value) {
    if (!value.empty()) parts.push_back(label + value);
  };
  const std::string commit = value_of(environment, "commit");
  add("", value_of(environment, "gpu_name"));
  add("driver ", value_of(environment, "driver_version"));
  add("CUDA ", value_of(environment, "toolkit_version"));
  for (const auto& [key, version] : software_in(environment)) {
    if (key != "driver_version" && key != "toolkit_version")
      parts.push_back(fmt::format("{} {}", key.substr(0, key.rfind('_')), version));
  }
  add("commit ", commit.substr(0, 10) + (commit.ends_with("-dirty") ? "-dirty" : ""));
  return join(parts);
}

}  // namespace kg::gate
