// Runs benchmark programs, each time in a fresh process, alone on a card.
#pragma once

#include <set>

#include "judge/compare.hpp"
#include "measure/cards.hpp"
#include "measure/gpu_lock.hpp"

namespace kg::gate {

// Full names, as the program's filter takes them. Empty means all.
using Subset = std::set<std::string>;

// A program's benchmarks by their full names, without a GPU. NVBench's cannot be listed, and give none.
std::vector<std::string> list_benchmarks(const Program& program);

// What to run of `program` for a selection. Nothing if the selection has none of its benchmarks.
std::optional<Subset> subset_for(const Program& program, const Selection& selection);

struct Part {
  Program program;
  Subset subset;
};

// Throws InputError if the selection holds nothing.
std::vector<Part> parts_of(const Suite& suite, const Selection& selection);

// Merges the verdicts on all parts. A program that stops is reported, and the others still run.
Verdict judge_each(const Suite& suite, const std::vector<Part>& parts, const std::string& gpu,
                   const std::function<Verdict(const Part&)>& judge_part);

// The card, with the build's toolkit and flags.
Environment environment_of(const Card& card, const Suite& suite);

// The full names in `run` of the benchmarks `names`.
Subset subset_of(const Run& run, const std::set<std::string>& names);

// Holds the card for as long as it lives.
class Bench {
 public:
  explicit Bench(const Suite& suite);

  // One process of a program of `suite`, which may be another build than the bench's. Throws Stop if it
  // crashes, hangs or leaves no result.
  Run run(const Suite& suite, const Program& program, const Subset& subset);

  // Each part's runs. The parts take turns, so that each is sampled over the whole time.
  std::vector<std::vector<Run>> run_in_rounds(const std::vector<Part>& parts, std::size_t rounds);

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] Conditions conditions(const Selection& selection) const;
  // Who else uses the card now; "" if nobody.
  [[nodiscard]] std::string disturbance() const { return other_users(card_); }

 private:
  void keep_result(const Program& program, const std::string& bytes);

  const Suite& suite_;
  Card card_;
  GpuLock lock_;
  std::map<std::string, int> runs_made_;
};

// Makes the places of benchmarks and rules relative to the sources, as annotations need them.
void make_places_relative(Verdict& verdict, const Suite& suite);

}  // namespace kg::gate
