// CUDA errors as exceptions that carry the call, its place and the error's name.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace kg {

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

// Throws CudaError unless `code` is cudaSuccess.
void check_cuda(cudaError_t code, const char* call, const char* file, int line);

// For destructors, which cannot throw: prints the error instead.
void check_cuda_release(cudaError_t code, const char* call) noexcept;

// A sticky error breaks the context: every later call in the process returns it too.
bool is_sticky(cudaError_t code) noexcept;

// The first sticky error of this process with the activity that met it, or "" if there was none.
std::string first_sticky_fault();

// Names the test or benchmark that is running, so that a sticky error is blamed on it alone.
void set_current_activity(std::string name);

}  // namespace kg

#define KG_CUDA(...) ::kg::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
