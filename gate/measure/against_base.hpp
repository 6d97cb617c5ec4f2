// Judges a program against the base commit. docs/verdicts.md has the table of outcomes.
#pragma once

#include "builds/cache.hpp"
#include "measure/bench.hpp"
#include "model/comparison.hpp"

namespace kg::gate {

class BaseJudge {
 public:
  // Keeps the base's build from being removed from the cache.
  BaseJudge(const Suite& suite, Comparison comparison);

  [[nodiscard]] bool needs_no_run(const Program& program) const;
  Verdict judge(Bench& bench, const Part& part, const Selection& selection) const;

 private:
  Verdict judge_pairs(Bench& bench, const Suite& base, const Part& part, const Selection& selection) const;

  Comparison comparison_;
  std::optional<CachedFolder> held_;
  std::optional<Suite> base_;
};

}  // namespace kg::gate
