// A card, held alone for as long as programs are timed on it.
#pragma once

#include "builds/run_periods.hpp"
#include "judge/evidence.hpp"
#include "measure/cards/cards.hpp"
#include "measure/cards/gpu_lock.hpp"
#include "measure/sources/programs.hpp"

namespace kg::gate {

// The card, with the build's toolkit and flags.
Environment environment_of(const Card& card, const Suite& suite);

// Since some fixed moment.
double seconds_now();

class Bench {
 public:
  explicit Bench(const Suite& suite);

  // `suite` may be another build than the bench's. The source must not outlive the bench.
  // `beside` is the build that it is paired with.
  ProgramSource source(const Suite& suite, const Program& program, const Suite* beside = nullptr);
  // Saves finding it again.
  void set_isolation(const Suite& other, Isolation isolation) {
    isolations_[other.build_dir] = std::move(isolation);
  }

  // Each part's runs. The parts take turns, so that each is sampled over the whole time.
  // After `rounds`, a part goes on until `has_enough` says so of its index and its runs, or its time limit
  // has passed.
  using Enough = std::function<bool(std::size_t, const std::vector<Run>&)>;
  std::vector<std::vector<Run>> run_in_rounds(const std::vector<Part>& parts, std::size_t rounds,
                                              const Enough& has_enough = nullptr);

  [[nodiscard]] const Suite& suite() const { return suite_; }
  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] Environment environment() const { return environment_of(card_, suite_); }
  [[nodiscard]] Conditions conditions(const Selection& selection) const;

 private:
  const Isolation& isolation_from(const Suite& other);
  [[nodiscard]] std::filesystem::path results_of(const std::string& program) const {
    return suite_.work_dir() / "results" / program;
  }
  void keep_result(const std::string& program, const std::string& bytes);

  const Suite& suite_;
  RunPeriod period_{suite_};
  Card card_;
  GpuLock lock_;
  std::map<std::string, int> runs_made_;
  std::map<std::filesystem::path, Isolation> isolations_;  // by the other build
};

}  // namespace kg::gate
