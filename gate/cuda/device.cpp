#include "kernelgate/cuda/device.hpp"

namespace kg {

int device_count() {
  int count = 0;
  KG_CUDA(cudaGetDeviceCount(&count));
  return count;
}

int current_device() {
  int device = 0;
  KG_CUDA(cudaGetDevice(&device));
  return device;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  KG_CUDA(cudaDeviceGetAttribute(&value, attribute, current_device()));
  return value;
}

int compute_capability() {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
         device_attribute(cudaDevAttrComputeCapabilityMinor);
}

std::size_t free_device_bytes() {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  KG_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  return free_bytes;
}

double peak_bytes_per_second() {
  // An integrated GPU shares the system's memory, whose speed these attributes understate.
  if (device_attribute(cudaDevAttrIntegrated) != 0) return 0;
  const double transfers_per_second = 2 * 1e3 * device_attribute(cudaDevAttrMemoryClockRate);
  return transfers_per_second * device_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
}

void* driver_function(const char* name) {
  // Pinned to the oldest supported toolkit, so that a signature does not depend on the toolkit in use.
  constexpr unsigned kInterfaceVersion = 12060;
  void* function = nullptr;
  cudaDriverEntryPointQueryResult result{};
  KG_CUDA(cudaGetDriverEntryPointByVersion(name, &function, kInterfaceVersion, cudaEnableDefault, &result));
  if (function == nullptr) throw CudaError{cudaErrorNotSupported, std::string{"the driver lacks "} + name};
  return function;
}

DeviceScope::DeviceScope(int device) : previous_(current_device()) {
  KG_CUDA(cudaSetDevice(device));
}

DeviceScope::~DeviceScope() {
  check_cuda_release(cudaSetDevice(previous_), "cudaSetDevice");
}

}  // namespace kg
