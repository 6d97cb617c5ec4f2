// How far the search for a race in one test has got.
#pragma once

#include "race/hunt.hpp"

namespace kg::gate {

struct Search {
  explicit Search(const RaceTest& its_test, bool patches_everything)
      : test(&its_test), patches_all(patches_everything) {}

  const RaceTest* test;
  bool patches_all;
  std::optional<DelayedExit> survey;
  double survey_seconds = 0;
  std::optional<Schedules> schedules;  // once it is surveyed, unless there is an obstacle
  Reasons obstacle;
  std::size_t running = 0;
  std::size_t finished = 0;  // runs that passed under some delay
  std::size_t in_vain = 0;   // those that met none of their delays
  std::size_t hung = 0;
  std::optional<Diagnosis> diagnosis;  // of a failure that ends the search
  bool runs_alone = false;             // since copies of it got in each other's way

  [[nodiscard]] const Activity& activity() const {
    static const Activity kNone;
    return survey ? survey->activity : kNone;
  }
  [[nodiscard]] std::size_t runs_needed() const { return schedules ? schedules->runs_needed() : 0; }
  [[nodiscard]] bool wants_a_run() const {
    if (diagnosis || !obstacle.empty() || hung != 0) return false;
    return survey ? running + finished + in_vain < runs_needed() : running == 0;
  }
};

// What the searches add up to.
Verdict conclude(const std::vector<Search>& searches, Sites& sites, const HuntOptions& options);

}  // namespace kg::gate
