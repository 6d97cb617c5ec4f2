// Cards, held alone for as long as programs are timed on them.
#pragma once

#include "builds/run_periods.hpp"
#include "judge/evidence.hpp"
#include "measure/cards/cards.hpp"
#include "measure/cards/company.hpp"
#include "measure/cards/locked_cards.hpp"
#include "measure/cards/open_driver.hpp"
#include "measure/sources/programs.hpp"

#include <future>

namespace kg::gate {

// The card, with the build's toolkit and flags.
Environment environment_of(const Card& card, const Suite& suite);

class Bench {
 public:
  // With as many cards as the neediest of `parts` asks for, or else of all the suite's programs.
  explicit Bench(const Suite& suite, const std::vector<Part>& parts = {});

  // `suite` may be another build than the bench's. The source must not outlive the bench.
  // `beside` is the build that it is paired with. A pytest program is surveyed first, once, which can throw
  // Stop.
  ProgramSource source(const Suite& suite, const Program& program, const Suite* beside = nullptr);
  // That of the pytest program in another build. Null if that has none, or it does not run.
  std::shared_ptr<const Survey> find_survey(const Suite& other, const std::string& name);
  const Isolation& isolation_from(const Suite& other);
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
  [[nodiscard]] const Card& card() const { return locked_.cards().front(); }
  [[nodiscard]] OtherUsers other_users() const;
  // Comes between two processes. A program on another card may need a moment alone.
  void give_way() {
    if (company_) company_->give_way();
  }
  [[nodiscard]] Environment environment() const { return environment_of(card(), suite_); }
  [[nodiscard]] Conditions conditions(const Selection& selection) const;

 private:
  [[nodiscard]] std::filesystem::path results_of(const std::string& program) const {
    return suite_.work_dir() / "results" / program;
  }
  void keep_result(const std::string& program, const std::string& bytes);

  const Suite& suite_;
  RunPeriod period_{suite_};
  OpenDriver driver_;
  LockedCards locked_;
  std::optional<Company> company_;
  std::map<std::string, int> runs_made_;
  std::map<std::filesystem::path, Isolation> isolations_;  // by the other build
  // By the build and the program. Each holds a survey, or what it has thrown.
  std::map<std::pair<std::filesystem::path, std::string>, std::shared_future<Survey>> surveys_;
};

}  // namespace kg::gate
