// What the gate found. Every command produces one, and every report is made from one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/run.hpp"

namespace kg::gate {

inline constexpr int kVerdictFormat = 1;

// What an item does to the verdict, from the most severe.
enum class Effect : std::uint8_t { invalid, fail, undecided, pass };

enum class Status : std::uint8_t { error, missing, slower, undecided, skipped, added, faster, ok };

const char* name_of(Status status);
// "pass", "fail" or "undecided".
const char* name_of(Effect effect);
int exit_code(Effect effect);
// Unless a waiver, the policy or the runner's state says otherwise.
Effect effect_of(Status status);

// What all parts of a verdict share.
struct Item {
  std::string name;
  Effect effect = Effect::pass;
  std::string note;
  std::string gpu;
  std::string program;

  void add_note(const std::string& text);
};

// Something that differs from the baseline in a benchmark's kernels.
struct Cause {
  std::string kernel;
  std::string what;
  std::string before;
  std::string after;
};

struct AcceptedTime {
  std::string date;
  std::string driver;
  std::string reason;
  double time_us = 0;
};

struct Row : Item {
  Status status = Status::error;
  std::optional<double> baseline_us;
  std::optional<double> new_us;
  std::optional<double> ratio;
  std::optional<double>
      environment_ratio;  // the baseline's code today over the baseline, where that was measured
  // These four are fractions of a time.
  double tolerance = 0;
  double margin = 0;
  double detectable = 0;
  double drift = 0;  // of the baseline from the best accepted time
  std::vector<double> baseline_runs_us;
  std::vector<double> new_runs_us;
  std::string source;
  Counters counters;
  std::vector<Cause> causes;
  std::vector<AcceptedTime> history;
  bool gated = true;       // false if the policy only reports its stored time
  bool disturbed = false;  // undecided because of the runner's state
};

struct RuleRow : Item {
  std::string status;  // holds, broken, undecided, reported, skipped or missing
  std::string benchmark;
  std::string against;
  std::optional<double> ratio;
  double margin = 0;
  double at_least = 0;
  std::string place;
};

struct TestRow : Item {
  bool skipped = false;
};

// `note` is its text. With Effect::pass it is a notice.
struct Finding : Item {
  bool for_reviewers = false;  // shown first, whatever its effect
};

// `note` says what to do about the items of this effect.
using Step = Item;

struct Setup {
  std::string gpu;
  std::string program;
  Environment measured;
  Environment baseline;
};

struct Verdict {
  std::vector<Row> benchmarks;
  std::vector<RuleRow> rules;
  std::vector<TestRow> tests;
  std::vector<Finding> findings;
  std::vector<Step> steps;
  std::vector<Setup> setups;
  bool partial = false;  // a subset was asked for

  [[nodiscard]] Effect effect() const;
  // The first step for the most severe effect.
  [[nodiscard]] std::string next_step() const;

  Finding& add_finding(Effect effect, const std::string& text, const std::string& step = "");
  void add_step(Effect effect, const std::string& text);
  // Gives the items that lack them a GPU and a program.
  void label(const std::string& gpu, const std::string& program);
  void merge(Verdict other);
};

std::string format_verdict(const Verdict& verdict);
Verdict parse_verdict(std::string bytes, const std::string& file);

}  // namespace kg::gate
