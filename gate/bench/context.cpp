#include "bench/context.hpp"

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>

#include "kernelgate/benchmark.hpp"
#include "machine/identity.hpp"

namespace kg {
namespace {

// From the driver, as the runner has it. Under MIG, cudaDeviceProp holds the UUID of the whole card.
machine::Gpu current_gpu() {
  const auto index = static_cast<std::size_t>(current_device());
  return machine::visible_gpus().at(index);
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
