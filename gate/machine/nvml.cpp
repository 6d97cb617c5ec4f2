#include "machine/nvml.hpp"

#include <fmt/format.h>

#include <array>

namespace kg::machine {
namespace {

// From NVML's interface, whose header trimmed toolkits lack.
constexpr int kInsufficientSize = 7;
constexpr int kLibraryVersionMismatch = 18;
constexpr int kExclusiveProcess = 3;
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr unsigned kTextBytes = 96;

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

}  // namespace

template <class Value, class... Arguments>
std::optional<Value> NvmlCard::ask(const char* function, void* device, Arguments... arguments) const {
  Value value{};
  if (device == nullptr || library_.call(function, device, arguments..., &value) != 0) return std::nullopt;
  return value;
}

NvmlCard::NvmlCard(const std::string& uuid) : start_status_(library_.call("nvmlInit_v2")) {
  if (start_status_ != 0) {
    problem_ = library_.problem().empty() ? fmt::format("NVML did not start (error {})", start_status_)
                                          : library_.problem();
    return;
  }
  const auto find = [&](const char* prefix) {
    return library_.call("nvmlDeviceGetHandleByUUID", (prefix + uuid).c_str(), &instance_) == 0;
  };
  if (find("GPU-")) {
    card_ = instance_;
  } else if (find("MIG-")) {
    card_ = ask<void*>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", instance_).value_or(nullptr);
  } else {
    instance_ = nullptr;
    problem_ = "NVML knows no device " + uuid;
  }
}

NvmlCard::~NvmlCard() {
  if (start_status_ == 0) static_cast<void>(library_.call("nvmlShutdown"));
}

bool NvmlCard::driver_and_library_mismatch() const {
  return start_status_ == kLibraryVersionMismatch;
}

std::optional<std::string> NvmlCard::driver_version() const {
  std::array<char, kTextBytes + 1> text{};
  if (start_status_ != 0 || library_.call("nvmlSystemGetDriverVersion", text.data(), kTextBytes) != 0) {
    return std::nullopt;
  }
  return text.data();
}

std::optional<std::string> NvmlCard::mig_profile() const {
  if (instance_ == nullptr) return std::nullopt;
  if (!is_mig_instance()) return "none";
  // An instance's name ends in its profile: "NVIDIA A100-SXM4-40GB MIG 1g.5gb".
  std::array<char, kTextBytes + 1> text{};
  if (library_.call("nvmlDeviceGetName", instance_, text.data(), kTextBytes) != 0) return std::nullopt;
  const std::string name = text.data();
  return name.substr(name.rfind(' ') + 1);
}

std::optional<unsigned> NvmlCard::power_limit_watts() const {
  const auto milliwatts = ask<unsigned>("nvmlDeviceGetEnforcedPowerLimit", card_);
  return milliwatts ? std::optional{(*milliwatts + 500) / 1000} : std::nullopt;
}

std::optional<unsigned> NvmlCard::utilization_percent() const {
  const auto rates = ask<Utilization>("nvmlDeviceGetUtilizationRates", instance_);
  return rates ? std::optional{rates->gpu} : std::nullopt;
}

std::optional<unsigned> NvmlCard::compute_processes() const {
  if (instance_ == nullptr) return std::nullopt;
  unsigned count = 0;
  const int status = library_.call("nvmlDeviceGetComputeRunningProcesses_v3", instance_, &count,
                                   static_cast<void*>(nullptr));
  return status == 0 || status == kInsufficientSize ? std::optional{count} : std::nullopt;
}

bool NvmlCard::is_exclusive() const {
  return ask<int>("nvmlDeviceGetComputeMode", instance_) == kExclusiveProcess;
}

bool NvmlCard::is_persistent() const {
  return ask<int>("nvmlDeviceGetPersistenceMode", card_) == 1;
}

Clocks NvmlCard::clocks() const {
  auto reasons = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons", card_);
  if (!reasons) reasons = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons", card_);
  return {ask<unsigned>("nvmlDeviceGetClockInfo", card_, kSmClock),
          ask<unsigned>("nvmlDeviceGetClockInfo", card_, kMemoryClock), reasons};
}

}  // namespace kg::machine
