// The checks that each side of a comparison is itself. They know nothing of how a path may leak: they look at
// what is opened and written. Each throws IsolationError.
#pragma once

#include "builds/differences.hpp"
#include "model/comparison.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// What the user's build is made of outside the repository, and what it has made, as they are now.
class UnchangedFiles {
 public:
  // `thorough` takes in all the files of the folders that both builds can reach.
  UnchangedFiles(const Workspace& own, bool thorough);
  // After the build of `commit`.
  void require(const std::string& commit) const;

 private:
  std::filesystem::path overwritten_;  // notes such a file for the next run
  std::map<std::filesystem::path, std::filesystem::file_time_type> times_;
};

std::vector<std::filesystem::path> files_a_build_must_not_open(
    const Workspace& own, const Folders& other, const std::vector<std::filesystem::path>& sources);

// What the programs of two finished builds must not open: those `sources`, and all that was built
// differently.
Isolation isolation_between(const Workspace& own, const Folders& other,
                            const std::vector<std::filesystem::path>& sources);

// Before the base is configured, with null, and after: it must not fetch into the user's folder of
// dependencies.
void require_own_dependencies(const Workspace& own, const Suite* base);
// Before it is built.
void require_own_outputs(const Workspace& own, const Suite& base, const BuildGraph& graph,
                         const std::string& commit);

// With the compiled forms that Python would open in their place.
std::vector<std::filesystem::path> with_python_caches(const std::vector<std::string>& files);

IsolationError opened_the_changes_file(const std::string& who, const std::filesystem::path& file);
IsolationError opened_the_bases_file(const std::string& who, const std::filesystem::path& file);
IsolationError used_what_the_change_made(const std::string& who, const std::filesystem::path& input,
                                         const std::filesystem::path& source);
IsolationError keeps_an_old_default(const Workspace& own, const std::string& option);

}  // namespace kg::gate
