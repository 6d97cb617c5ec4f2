// Finds the commit that made a benchmark slower, from noisy pairs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace kg::gate {

// Commits are numbered from the good one, which is 0. This measures one more pair of two of them, and gives
// the logarithm of the second's time over the first's. Nothing if the second cannot be built or run.
using PairOfCommits = std::function<std::optional<double>(std::size_t base, std::size_t candidate)>;

// The files that differ between two commits.
using ChangedFiles = std::function<std::set<std::string>(std::size_t from, std::size_t to)>;

struct Bisection {
  enum class Result : std::uint8_t { no_slowdown, culprit, among_broken, spread };
  Result result = Result::no_slowdown;
  // The loss lies after the first, and up to the second.
  std::size_t good = 0;
  std::size_t bad = 0;
  double ratio = 1;           // of the two ends
  std::size_t suspect = 0;    // at which half of the loss is reached
  double suspects_ratio = 1;  // beside the last commit before it that builds
};

// `last` is the bad commit's number. The two ends must build.
Bisection bisect(std::size_t last, const PairOfCommits& measure, const ChangedFiles& changed_files);

}  // namespace kg::gate
