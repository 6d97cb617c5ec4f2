// What a piece of code launches, found by capturing it in a graph.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernelgate/cuda/handles.hpp"

namespace kg {

struct KernelLaunch {
  std::string symbol;  // mangled
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  int registers = 0;
  int local_bytes = 0;   // spills and stack, per thread
  int shared_bytes = 0;  // static and dynamic, per block
  double occupancy = 0;  // resident threads over the most that an SM holds
};

// One entry for each kernel that `launch` queues, library kernels included. Nothing runs.
// The bodies of conditional nodes and launches made on the device are not seen.
std::vector<KernelLaunch> launches_of(const Launch& launch);

}  // namespace kg
