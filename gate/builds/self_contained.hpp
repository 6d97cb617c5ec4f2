// Tells the programs that read no file as they run. What went into such a program is all that it is.
#pragma once

#include <span>
#include "builds/graph.hpp"

namespace kg::gate {

class SelfContained {
 public:
  SelfContained(const BuildGraph& graph, const Folders& folders) : graph_(graph), folders_(folders) {}

  // Why the built target may read a file, load a library or start a program: "it calls fopen". "" if none of
  // its own objects calls anything that does, and it links only libraries whose functions are known.
  std::string objection(const std::string& target);
  std::set<std::string> those_that_may_open_files(const std::vector<std::string>& objects);
  // Reads the objects of these targets on all cores, which is quicker than asking about each in turn.
  void read_ahead(const std::vector<std::string>& targets);

 private:
  using Objections = std::map<std::string, std::string>;  // by object

  [[nodiscard]] Objections objections_to(std::span<const std::string> batch) const;
  void read_symbols(const std::vector<std::string>& objects);

  const BuildGraph& graph_;
  const Folders& folders_;
  Objections objections_;
};

}  // namespace kg::gate
