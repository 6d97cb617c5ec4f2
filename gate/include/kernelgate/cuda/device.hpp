// Facts about the current device, and the way to say that it lacks a feature.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "kernelgate/cuda/error.hpp"

namespace kg {

int device_count();
int current_device();
int device_attribute(cudaDeviceAttr attribute);
// 75 for a T4, 90 for an H100. The build may hold code for an older architecture only.
int compute_capability();
std::size_t free_device_bytes();
// From the memory clock and bus width; 0 where the driver reports neither, and on an integrated GPU.
double peak_bytes_per_second();

// A driver function, fetched through the runtime so that nothing links the driver library.
void* driver_function(const char* name);

// Makes a device current until the end of the scope.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int previous_;
};

// Thrown while a benchmark's workload is built, it makes the benchmark a declared skip.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool available, const std::string& reason) {
  if (!available) throw Unsupported{reason};
}

}  // namespace kg
