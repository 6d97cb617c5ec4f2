// Shares a benchmark's lost time out among its kernels, its copies and the host.
#pragma once

#include "measure/sources/source.hpp"

namespace kg::gate {

// How what is known of a benchmark's work stands to what was timed.
enum class Known : std::uint8_t {
  kernels_only,   // no times
  one_call,       // exactly what was timed
  whole_program,  // with its set-up, and any number of calls
};

struct Loss {
  Explanation explanation;              // has a cause if that lies outside any one launch
  std::optional<Pair<Kernel>> suspect;  // otherwise the kernel that lost most, if one can account for it
  double of_one_launch = 0;             // what that lost, as a fraction
};

// `work` has the kernels, times and counts of the row's two sides. `mode` is how the row was timed.
Loss share_out(const Row& row, const std::string& mode, const Pair<Measured>& work, Known known);

}  // namespace kg::gate
