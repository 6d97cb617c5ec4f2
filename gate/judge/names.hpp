// Gives each benchmark the name that its reference, and the runs before, know it by.
//
// A name alone is not enough: which of two namesakes comes first depends on the filter, two programs may use
// one name, and an argument can look like a run setting.
#pragma once

#include <optional>
#include <set>

#include "model/baseline.hpp"

namespace kg::gate {

class Names {
 public:
  Names() = default;
  explicit Names(const std::optional<Baseline>& baseline);

  void apply(Run& run);
  // Where several of these programs use one name, each gets its program's name in front.
  void apply(std::vector<Run>& runs);

 private:
  struct Known {
    std::string program;
    bool has_full_name = false;
  };
  void learn(const std::string& name, const Identity& identity);
  // Whether `name` is known, and may be this benchmark's.
  [[nodiscard]] bool fits(const std::string& name, const Identity& identity) const;
  [[nodiscard]] std::string exact_name(const Identity& identity) const;
  [[nodiscard]] std::string nearest_name(const std::string& own, const Measured& measured,
                                         bool by_former_name, const std::set<std::string>& taken) const;

  std::map<std::string, Known> known_;
  std::multimap<std::pair<std::string, std::size_t>, std::string> by_full_name_;
  std::set<std::string> shared_;  // by several programs
};

}  // namespace kg::gate
