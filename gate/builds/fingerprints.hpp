// Digests of what went into a build's programs: commands, sources, headers and libraries.
#pragma once

#include "builds/graph.hpp"

namespace kg::gate {

class Fingerprints {
 public:
  // `one_sided` are the names of the files that only one of the two builds has.
  Fingerprints(const BuildGraph& graph, const Folders& folders, const std::set<std::string>& one_sided)
      : graph_(graph), folders_(folders), one_sided_(one_sided) {}

  // The same for a step of two builds if the same went into both. Nothing if that is not known.
  const std::optional<std::string>& of_step(const NinjaStep& step);
  // As it reads in any checkout.
  [[nodiscard]] std::string command_of(const NinjaStep& step) const;
  // What it has read, as the build names those files.
  [[nodiscard]] std::vector<std::string> files_of(const NinjaStep& step) const;

 private:
  // Those that its command uses.
  [[nodiscard]] NinjaVariables variables_of(const NinjaStep& step) const;
  std::optional<std::string> of_new_step(const NinjaStep& step);
  const std::optional<std::string>& of_file(const std::string& name);
  [[nodiscard]] std::optional<std::string> of_new_file(const std::string& name) const;

  const BuildGraph& graph_;
  const Folders& folders_;
  const std::set<std::string>& one_sided_;
  std::map<const NinjaStep*, std::optional<std::string>> steps_;
  std::unordered_map<std::string, std::optional<std::string>> files_;
};

// The names of those `sources` that only one of the two checkouts has.
std::set<std::string> one_sided_names(const std::vector<std::filesystem::path>& sources, const Folders& one,
                                      const Folders& other);

// The words of a command line, with an option's value apart from its name.
std::vector<std::string> command_words(const std::string& line);

}  // namespace kg::gate
