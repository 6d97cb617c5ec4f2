#include "race/changed_lines.hpp"

#include <algorithm>
#include <sstream>

#include "model/text.hpp"
#include "support/git.hpp"

namespace kg::gate {

ChangedLines::ChangedLines(const std::string& diff) {
  std::string file;
  for (const std::string& line : lines_of(diff)) {
    if (line.starts_with("+++ ")) file = std::filesystem::path{line.substr(0, line.find('\t'))}.filename();
    // @@ -650,2 +650,4 @@
    if (!line.starts_with("@@ ")) continue;
    std::istringstream numbers{line.substr(line.find('+') + 1)};
    int first = 0;
    int count = 1;
    if (numbers >> first && numbers.get() == ',') numbers >> count;
    hunks_[file].emplace_back(first, first + std::max(count - 1, 0));
  }
}

ChangedLines ChangedLines::since(const std::filesystem::path& folder, const std::string& revision) {
  const std::string commit = resolve_commit(folder, revision);
  if (commit.empty()) return {};
  return ChangedLines{diff_with_work_tree(
      repository_of(folder), {"--unified=0", "--no-color", "--no-ext-diff", "--no-textconv",
                              "--submodule=diff", "--diff-filter=d", "--dst-prefix=b/", commit, "--"})};
}

bool ChangedLines::names_a_file_in(std::string_view cubin) const {
  return std::ranges::any_of(
      hunks_, [&](const auto& file) { return cubin.find(file.first) != std::string_view::npos; });
}

Interest ChangedLines::interest_in(const std::vector<SourceLine>& lines) const {
  // A barrier that was taken out has no line, but the accesses around it do.
  constexpr int kNear = 8;
  Interest interest = Interest::usual;
  for (const SourceLine& line : lines) {
    const auto file = hunks_.find(std::filesystem::path{line.file}.filename());
    if (file == hunks_.end()) continue;
    interest = Interest::in_a_changed_file;
    for (const auto& [first, last] : file->second) {
      if (line.number >= first - kNear && line.number <= last + kNear) return Interest::near_a_changed_line;
    }
  }
  return interest;
}

}  // namespace kg::gate
