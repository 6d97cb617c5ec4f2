// Reads a repository without changing its work tree, index or references.
#pragma once

#include "judge/review.hpp"
#include "model/suite.hpp"
#include "support/process.hpp"

namespace kg::gate {

// HEAD, with "-dirty" if tracked files differ from it; "unknown" outside a repository.
std::string describe_commit(const std::filesystem::path& folder);

// The full name of a commit; "" if the repository lacks it.
std::string resolve_commit(const std::filesystem::path& folder, const std::string& revision);
// The same, but throws InputError.
std::string require_commit(const std::filesystem::path& folder, const std::string& revision);

// "" if the file was never committed.
std::string last_commit_of(const std::filesystem::path& file);

// The JSON files of `folder` as they are in a commit.
Folder folder_at(const std::filesystem::path& folder, const std::string& revision);

// Another commit of a suite's project, configured like it in a temporary folder.
class OtherBuild {
 public:
  // Throws Stop if it does not configure.
  OtherBuild(const Suite& suite, const std::string& commit);
  [[nodiscard]] const Suite& suite() const { return suite_; }
  void build(const Program& program) const;

 private:
  void run_step(const std::string& step, const std::vector<std::string>& arguments) const;

  std::string commit_;
  TemporaryFolder folder_;
  Suite suite_;
};

}  // namespace kg::gate
