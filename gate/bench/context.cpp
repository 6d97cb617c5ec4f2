#include "bench/context.hpp"

#include <benchmark/benchmark.h>

#include <cstring>
#include <string>

#include "kernelgate/benchmark.hpp"
#include "machine/identity.hpp"

namespace kg {
namespace {

machine::Gpu current_gpu() {
  cudaDeviceProp properties{};
  KG_CUDA(cudaGetDeviceProperties(&properties, current_device()));
  machine::UuidBytes uuid{};
  std::memcpy(uuid.data(), &properties.uuid, uuid.size());
  return {.name = properties.name,
          .uuid = machine::format_uuid(uuid),
          .compute_capability = 10 * properties.major + properties.minor,
          .sm_count = properties.multiProcessorCount,
          .memory_bytes = properties.totalGlobalMem};
}

}  // namespace

const machine::NvmlCard& detail::current_card() {
  static const machine::NvmlCard card{current_gpu().uuid};
  return card;
}

void add_gpu_context() {
  KG_CUDA(cudaFree(nullptr));  // starts the context, so that the first benchmark does not pay for it
  for (const auto& [key, value] : machine::identity_of(current_gpu(), detail::current_card())) {
    benchmark::AddCustomContext(key, value);
  }
  benchmark::AddCustomContext("seed", std::to_string(seed()));
}

}  // namespace kg
