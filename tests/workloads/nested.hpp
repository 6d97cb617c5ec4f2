#pragma once

#include <kernelgate/workload.hpp>

#include "nested/nested.hpp"

namespace workloads {

enum class Refiner : std::uint8_t { worklist, child_per_cell, child_per_warp };

struct Refinement {
  static constexpr bool kWaitsOnHost = true;  // to learn of an overflow

  Refiner refiner;
  kernels::HotSpots spots;
  unsigned room = kernels::pending_launch_limit();  // for cells in the worklist, or for child launches
  kg::Input<std::uint32_t> centres{2 * std::size_t{spots.count},
                                   kg::Uniform{0, kernels::cells_per_side(spots.levels) - 1.0}};
  kg::Output<std::uint8_t> refined{kernels::cells_above(spots.levels), {"refined"}};
  kg::Output<std::uint64_t> heat{1, {"heat"}};
  kg::Scratch<std::uint32_t> counters{kernels::Refinement::kCounters};
  kg::Scratch<std::uint32_t> cells{room};
  kernels::Refinement refinement{spots, centres.device(), refined.device(), heat.device(), counters.device()};
  kernels::Worklist worklist{cells.device(), room};
  kernels::ChildLaunches children{refiner == Refiner::child_per_cell ? kernels::ChildLaunches::Per::cell
                                                                     : kernels::ChildLaunches::Per::warp,
                                  room};

  void sample_launch(cudaStream_t stream) const {
    if (refiner == Refiner::worklist) {
      kernels::refine_by_worklist(refinement, worklist, stream);
    } else {
      kernels::refine_by_child_launches(refinement, children, stream);
    }
  }
  void launch(cudaStream_t stream) const {
    sample_launch(stream);
    if (refiner == Refiner::worklist) {
      kernels::check_worklist(refinement, worklist, stream);
    } else {
      kernels::check_child_launches(refinement, children, stream);
    }
  }
  [[nodiscard]] kg::Check verify() const {
    const kernels::RefinementResult expected = kernels::refinement_reference(spots, centres.host());
    return kg::compare(refined, expected.refined, kg::Bitwise{}) &
           kg::compare(heat, std::vector{expected.heat}, kg::Bitwise{});
  }
};

}  // namespace workloads
