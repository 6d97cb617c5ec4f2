// Where a time was measured. A field that is absent is unknown, and differs from nothing.
#pragma once

#include <map>
#include <string>
#include <vector>
#include "model/text.hpp"

namespace kg::gate {

using Environment = std::map<std::string, std::string>;

// Whether a key of a result file's context belongs in an Environment.
bool is_environment_key(const std::string& key);

// "torch", "triton" and their like.
bool is_gpu_package(const std::string& name);
// The versions of the driver, the toolkit and the libraries that the program names.
Environment software_in(const Environment& environment);

std::string value_of(const Environment& environment, const std::string& key);

// Each reads "driver_version 550.54 -> 580.65".
// Model, SM count, memory, power limit and MIG profile: times from different hardware are never compared.
std::vector<std::string> hardware_differences(const Environment& before, const Environment& after);
// Driver, toolkit and libraries: a slowdown may not be the code's fault.
std::vector<std::string> software_differences(const Environment& before, const Environment& after);
// Compiler flags, which are part of the change that is judged.
std::vector<std::string> flag_differences(const Environment& before, const Environment& after);
// The host, which matters where no GPU is named.
std::vector<std::string> host_differences(const Environment& before, const Environment& after);

// The keys behind software_differences.
std::vector<std::string> changed_software(const Environment& before, const Environment& after);

// The folder under baselines/, and the name in a policy: the preset's name for the model, or else the model's
// name in lower case with dashes. "" if no GPU is named.
std::string gpu_key(const Environment& environment);

// Whether `name` is whole words of the card's model, in any case and spacing: "b200", "RTX 4090", "rtx4090".
bool names_card(const std::string& name, const Environment& environment);

// "nvidia-h100-pcie-350w": tells apart cards that share a gpu_key.
std::string hardware_key(const Environment& environment);

// "NVIDIA H100 80GB HBM3, driver 580.178.04, CUDA 13.0.88, commit 1a2b3c4d5e"
std::string describe(const Environment& environment);

}  // namespace kg::gate
