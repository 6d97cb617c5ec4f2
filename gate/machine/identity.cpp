#include "machine/identity.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

namespace kg::machine {
namespace {

// From the CUDA driver's interface.
constexpr int kSmCountAttribute = 16;
constexpr int kComputeModeAttribute = 20;
constexpr int kExclusiveProcess = 3;
constexpr int kMajorAttribute = 75;
constexpr int kMinorAttribute = 76;
constexpr int kNameBytes = 256;

template <class... Arguments>
void call_checked(const Library& driver, const char* function, Arguments... arguments) {
  const int status = driver.call(function, arguments...);
  if (status == 0) return;
  const char* name = nullptr;
  if (driver.call("cuGetErrorName", status, &name) != 0) name = "an unknown error";
  throw std::runtime_error(fmt::format("{} failed with {} ({})", function, name, status));
}

using UuidBytes = std::array<unsigned char, 16>;

std::string format_uuid(const UuidBytes& bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    text += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
  }
  return text;
}

}  // namespace

std::vector<Gpu> visible_gpus() {
  const Library driver{"libcuda.so.1"};
  if (!driver.problem().empty()) throw std::runtime_error("no NVIDIA driver: " + driver.problem());
  call_checked(driver, "cuInit", 0U);
  int count = 0;
  call_checked(driver, "cuDeviceGetCount", &count);

  std::vector<Gpu> gpus;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    call_checked(driver, "cuDeviceGet", &device, index);
    const auto attribute = [&](int which) {
      int value = 0;
      call_checked(driver, "cuDeviceGetAttribute", &value, which, device);
      return value;
    };
    std::array<char, kNameBytes + 1> name{};
    UuidBytes uuid{};
    std::size_t memory_bytes = 0;
    call_checked(driver, "cuDeviceGetName", name.data(), kNameBytes, device);
    call_checked(driver, "cuDeviceGetUuid_v2", uuid.data(), device);  // under MIG, the instance's
    call_checked(driver, "cuDeviceTotalMem_v2", &memory_bytes, device);
    gpus.push_back(
        {name.data(), format_uuid(uuid), 10 * attribute(kMajorAttribute) + attribute(kMinorAttribute),
         attribute(kSmCountAttribute), memory_bytes, attribute(kComputeModeAttribute) == kExclusiveProcess});
  }
  return gpus;
}

int driver_cuda_level() {
  int level = 0;
  return Library{"libcuda.so.1"}.call("cuDriverGetVersion", &level) == 0 ? level : 0;
}

std::map<std::string, std::string> identity_of(const Gpu& gpu, const NvmlCard& card) {
  std::map<std::string, std::string> fields{
      {"gpu_name", gpu.name},
      {"gpu_uuid", (card.is_mig_instance() ? "MIG-" : "GPU-") + gpu.uuid},
      {"gpu_compute_capability", std::to_string(gpu.compute_capability)},
      {"gpu_sm_count", std::to_string(gpu.sm_count)},
      {"gpu_memory_mib", std::to_string(gpu.memory_bytes >> 20U)}};
  if (const auto watts = card.power_limit_watts()) fields["gpu_power_limit_w"] = std::to_string(*watts);
  if (const auto profile = card.mig_profile()) fields["gpu_mig_profile"] = *profile;
  if (const auto version = card.driver_version()) fields["driver_version"] = *version;
  return fields;
}

}  // namespace kg::machine
