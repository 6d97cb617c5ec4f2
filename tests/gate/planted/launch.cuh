#pragma once

#include "common/index.cuh"
#include "common/launch_shape.hpp"
#include "gate/planted/faults.hpp"
#include "kernelgate/cuda/error.hpp"

namespace planted {

using kernels::global_index;

// Each kernel takes `broken` as an argument, so that the twins differ in nothing else.
template <class DeviceFunction>
void launch(DeviceFunction kernel, Twin twin, const Arrays& arrays, unsigned blocks) {
  kernel<<<blocks, kThreads, 0, arrays.stream>>>(twin == Twin::broken, arrays.in, arrays.out, arrays.count);
  KG_CUDA(cudaGetLastError());
}

template <class DeviceFunction>
void launch(DeviceFunction kernel, Twin twin, const Arrays& arrays) {
  launch(kernel, twin, arrays, kernels::blocks_for(arrays.count, kThreads));
}

}  // namespace planted
