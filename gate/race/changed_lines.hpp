// Where a change has edited its files.
#pragma once

#include <filesystem>
#include <set>

#include "model/machine_code.hpp"
#include "race/schedules.hpp"

namespace kg::gate {

// A file is known by its name alone, since it may have been installed or copied before it was compiled.
class ChangedLines {
 public:
  ChangedLines() = default;
  // From what git diff --unified=0 prints.
  explicit ChangedLines(const std::string& diff);
  // Between that commit and the work tree. None outside a repository.
  static ChangedLines since(const std::filesystem::path& folder, const std::string& revision);

  [[nodiscard]] bool names_a_file_in(std::string_view cubin) const;
  [[nodiscard]] Interest interest_in(const std::vector<SourceLine>& lines) const;

 private:
  std::map<std::string, std::vector<std::pair<int, int>>> hunks_;  // their first and last lines
};

}  // namespace kg::gate
