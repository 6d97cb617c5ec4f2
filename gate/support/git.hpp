// Reads a repository without changing its work tree, index or references.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/system.hpp"

namespace kg::gate {

// What a git command prints. Throws InputError, with git's own words, if it fails.
std::string ask_git(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                    const Variables& variables = {});
// The first line of that; "" if it fails.
std::string try_git(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                    const Variables& variables = {});

std::vector<std::string> files_at(const std::filesystem::path& repository, const std::string& commit);

// HEAD, with "-dirty" if tracked files differ from it; "unknown" outside a repository.
std::string describe_commit(const std::filesystem::path& folder);

// The full name of a commit; "" if the repository lacks it.
std::string resolve_commit(const std::filesystem::path& folder, const std::string& revision);
// The same, but throws InputError.
std::string require_commit(const std::filesystem::path& folder, const std::string& revision);

// The commit that first put `text` into the file, or without a text the last that changed it. "" if there is
// none, or if it lies beyond a shallow clone.
std::string commit_that_added(const std::filesystem::path& file, const std::string& text);

// The top of the repository. "" outside a repository.
std::filesystem::path repository_of(const std::filesystem::path& folder);

// The JSON files of `folder` as they are in a commit, by their paths within it.
std::map<std::string, std::string> json_files_at(const std::filesystem::path& folder,
                                                 const std::string& revision);

// Where HEAD, with what is being merged into it, left the history of `commit`. That commit itself if git
// cannot tell.
std::string merge_base(const std::filesystem::path& repository, const std::string& commit);

// What git diff prints with these arguments.
std::string diff_with_work_tree(const std::filesystem::path& repository, std::vector<std::string> arguments);
// The files of the work tree that differ from a commit, new and deleted ones too, from the repository's top.
std::vector<std::string> files_changed_since(const std::filesystem::path& repository,
                                             const std::string& commit);
// "" if the commit has no such file.
std::string file_at(const std::filesystem::path& repository, const std::string& commit,
                    const std::string& path);

}  // namespace kg::gate
