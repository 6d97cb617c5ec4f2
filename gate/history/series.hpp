// From verdicts to stored runs, and from those to series.
#pragma once

#include <set>

#include "model/history.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// One for each GPU that has times. Their ids and commits are left for the caller. Throws InputError if it
// merges several runs on one GPU.
std::vector<PastRun> runs_in(const Verdict& verdict);

// Takes runs in any order, and keeps only what the series need, since there may be millions of times.
class HistoryBuilder {
 public:
  // A run that it has already is left out.
  void add(const PastRun& run);
  // Under the newest run's names, with the shifts found.
  History finish();

 private:
  struct Key {
    std::string name;
    std::string gpu;
    std::size_t naming;  // its place in namings_
    auto operator<=>(const Key&) const = default;
  };
  struct Gathered {
    std::vector<Point> points;
    std::map<std::string, std::vector<std::uint32_t>> runs_by_reason;
  };

  std::set<std::string> ids_;
  std::vector<PastSetup> runs_;
  std::vector<std::size_t> naming_of_run_;
  std::vector<Renames> namings_;
  std::map<Key, Gathered> gathered_;
};

}  // namespace kg::gate
