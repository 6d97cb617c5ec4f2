// Tells the programs that read no file as they run. What went into such a program is all that it is.
#pragma once

#include "builds/graph.hpp"

namespace kg::gate {

class SelfContained {
 public:
  SelfContained(const BuildGraph& graph, const Folders& folders) : graph_(graph), folders_(folders) {}

  // Why the built target may read a file, load a library or start a program: "it calls fopen". "" if none of
  // its own objects calls anything that does, and it links only libraries whose functions are known.
  std::string objection(const std::string& target);
  std::set<std::string> those_that_may_open_files(const std::vector<std::string>& objects);

 private:
  void read_symbols(const std::vector<std::string>& objects);

  const BuildGraph& graph_;
  const Folders& folders_;
  std::map<std::string, std::string> objections_;  // by the object
};

}  // namespace kg::gate
