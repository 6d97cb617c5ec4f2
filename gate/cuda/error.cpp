#include "kernelgate/cuda/error.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <mutex>
#include <utility>

namespace kg {
namespace {

struct FaultRecord {
  std::mutex mutex;
  std::string activity;
  std::string first_fault;
};

FaultRecord& fault_record() {
  static FaultRecord record;
  return record;
}

}  // namespace

bool is_sticky(cudaError_t code) noexcept {
  switch (static_cast<int>(code)) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
    case 226:  // cudaErrorContained, which CUDA 12.6 does not name
    case 721:  // cudaErrorTensorMemoryLeak, likewise
      return true;
    default: return false;
  }
}

void check_cuda(cudaError_t code, const char* call, const char* file, int line) {
  if (code == cudaSuccess) return;
  // The runtime also keeps the error for cudaGetLastError, where it would be blamed on a later launch.
  static_cast<void>(cudaGetLastError());
  std::string message = fmt::format("{} failed at {}:{}: {} ({})", call, file, line, cudaGetErrorName(code),
                                    cudaGetErrorString(code));
  if (is_sticky(code)) {
    FaultRecord& record = fault_record();
    const std::scoped_lock lock{record.mutex};
    if (record.first_fault.empty()) {
      record.first_fault =
          record.activity.empty() ? message : fmt::format("{}: {}", record.activity, message);
    } else {
      message = fmt::format("the CUDA context was already broken. First fault: {}", record.first_fault);
    }
  }
  throw CudaError{code, message};
}

void check_cuda_release(cudaError_t code, const char* call) noexcept {
  if (code == cudaSuccess || code == cudaErrorCudartUnloading || is_sticky(code)) return;
  static_cast<void>(std::fprintf(stderr, "kernelgate: %s failed: %s\n", call, cudaGetErrorName(code)));
}

std::string first_sticky_fault() {
  const std::scoped_lock lock{fault_record().mutex};
  return fault_record().first_fault;
}

void set_current_activity(std::string name) {
  const std::scoped_lock lock{fault_record().mutex};
  fault_record().activity = std::move(name);
}

}  // namespace kg
