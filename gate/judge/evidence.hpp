// All that is known about one program. measure/ gathers it, `next` asks for more, and `decide` rules on it.
#pragma once

#include <functional>
#include <optional>

#include "model/baseline_folder.hpp"
#include "model/card.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

enum class Question : std::uint8_t {
  baseline,  // Is it as fast as its baseline?
  files,     // The same, of result files. Nothing more can be measured.
  base,      // Is it as fast as the base commit? Where that gives no time, the baseline stands in.
  build,     // Is it as fast as another build?
  shares,    // How much of its change since the baseline is the code's? The base is the baseline's code.
  search     // How do two past commits compare? No time fails.
};

// What the runs themselves do not say.
struct Conditions {
  std::string today;
  std::string gpu;  // for the policy; without it, the one that the runs name
  std::string program;
  std::size_t suite_size = 0;       // benchmarks in all programs, if there are others
  bool card_has_baselines = false;  // for other programs
  bool card_was_shared = false;     // another process was on it at the start
  bool is_under_ctest = false;
  bool is_nightly = false;
  double time_limit_s = 120;                         // for each sample
  std::function<bool(const std::string&)> selected;  // set if only some benchmarks were asked for
  std::optional<double> tolerance;                   // of pairs, in place of the policy's
  std::string record_command;                        // what accepts the new times
  std::string attribute_command;                     // what tells the driver's share from the code's

  [[nodiscard]] bool selects(const std::string& name) const { return !selected || selected(name); }
};

// The processes of the program that were made for one reference.
struct Sample {
  std::vector<Run> runs;
  std::vector<Run> partners;  // of the other build: the i-th ran beside the i-th of `runs`
  double seconds = 0;
  // Set if the other build cannot be had or does not run. It is empty if that has been reported already.
  std::optional<std::string> failure;
  Reasons notices;  // about how it was measured
  // The benchmarks whose pairs were steadier a process at a time, each with the ratio that its slices gave.
  std::map<std::string, double> unsliced;
};

// The baselines and the policy of the base, and those of a change that edits them.
struct Edits {
  BaselineFolder before;
  BaselineFolder after;
};

struct Evidence {
  Question question = Question::baseline;
  Conditions conditions;
  std::optional<Baseline> baseline;
  Sample alone;
  Sample with_base;
  Sample with_baselines_commit;
  std::optional<Edits> edits;
  std::optional<OtherUsers> other_users;  // as the measuring ended

  [[nodiscard]] bool has_a_base() const {
    return question != Question::baseline && question != Question::files;
  }
  [[nodiscard]] const Sample& sample(Reference reference) const {
    if (reference == Reference::baseline) return alone;
    return reference == Reference::base ? with_base : with_baselines_commit;
  }
  Sample& sample(Reference reference) {
    if (reference == Reference::baseline) return alone;
    return reference == Reference::base ? with_base : with_baselines_commit;
  }
};

}  // namespace kg::gate
