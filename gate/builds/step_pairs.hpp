// The steps of the change's build, each beside the base's.
#pragma once

#include "builds/differences.hpp"
#include "builds/fingerprints.hpp"

namespace kg::gate {

// From the most telling.
enum class Sameness : std::uint8_t { differs, unknown, same };

class StepPairs {
 public:
  // `sources` are the files in which the two checkouts differ.
  StepPairs(const Workspace& own, const Folders& base, const std::vector<std::filesystem::path>& sources);

  // Two steps are the same if the same went into them, or if they compiled the same code.
  Sameness of_step(const NinjaStep& step);
  Sameness of_target(const std::string& target);
  // The base's step that makes the same file. Null if it has none.
  [[nodiscard]] const NinjaStep* counterpart(const NinjaStep& step) const;
  [[nodiscard]] const BuildGraph& bases_graph() const { return bases_graph_; }

 private:
  Sameness compare(const NinjaStep& step, const NinjaStep& other);

  const Workspace& own_;
  Folders base_;
  BuildGraph bases_graph_;
  std::set<std::string> one_sided_;
  Fingerprints now_{own_.graph, own_.folders, one_sided_};
  Fingerprints before_{bases_graph_, base_, one_sided_};
  std::map<const NinjaStep*, Sameness> known_;
};

}  // namespace kg::gate
