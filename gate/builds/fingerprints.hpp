// Digests of what went into a build's programs: commands, sources, headers and libraries.
#pragma once

#include "builds/graph.hpp"

namespace kg::gate {

class Fingerprints {
 public:
  // `one_sided` are the names of the files that only one of the two builds has.
  Fingerprints(const BuildGraph& graph, const Folders& folders, const std::set<std::string>& one_sided)
      : graph_(graph), folders_(folders), one_sided_(one_sided) {}

  // The same for two builds of a target if the same went into them. Nothing if that is not known.
  std::optional<std::string> of_target(const std::string& target);

 private:
  std::optional<std::string> of_step(const NinjaStep& step);
  const std::optional<std::string>& of_file(const std::string& name);
  [[nodiscard]] std::optional<std::string> of_new_file(const std::string& name) const;

  const BuildGraph& graph_;
  const Folders& folders_;
  const std::set<std::string>& one_sided_;
  std::map<const NinjaStep*, std::optional<std::string>> steps_;
  std::unordered_map<std::string, std::optional<std::string>> files_;
};

// The words of a command line, with an option's value apart from its name.
std::vector<std::string> command_words(const std::string& line);

}  // namespace kg::gate
