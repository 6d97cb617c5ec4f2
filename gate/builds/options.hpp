// The options that a build was configured with, for building another commit alike. They are what the user
// chose, and not the project's defaults: a change to a default is part of what is judged.
#pragma once

#include "builds/differences.hpp"
#include "support/process.hpp"

namespace kg::gate {

// All values are marked.
using Options = CmakeCache;

Options options_of(const Folders& folders);

// What the command line gave, and the folders that another build must have of its own.
Options known_options(const Workspace& own);

// The work tree as it is, for configuring. CMake may write into the sources that it configures.
Folders copy_work_tree(const Workspace& own, const std::filesystem::path& scratch, LocalFiles::Which which);

// `tool` starts cmake or ctest.
bool has_preset(Command tool, const std::string& name);

// Configures `other` from an empty CMake cache, with its own copy of the user's preset if it has one.
// Its objects stay, and the build tool knows which of them that leaves out of date.
Exit configure_like(const Workspace& own, const Folders& other, const Options& more);

// Options also come from the environment, an editor or an earlier commit, and CMake's cache does not say
// which those are. They show as differences from a new build of the same sources, which is made in `scratch`.
// Throws Stop if there can be none.
struct UnknownOptions {
  Options differing;
  Options absent;    // from the new build
  Options defaults;  // what that build has without any of these
};
UnknownOptions options_of_unknown_origin(const Workspace& own, const std::filesystem::path& scratch);

bool is_cmake_file(const std::filesystem::path& file);
// Those of the differing sources that can have changed a default since the user's build was first configured.
std::vector<std::filesystem::path> sources_of_new_defaults(const Workspace& own,
                                                           std::vector<std::filesystem::path> sources);

// "FAST OFF -> ON" for each option that two builds both have, with different values. A value that could be a
// secret is not shown.
std::vector<std::string> differing_options(const Folders& base, const Folders& changed);

}  // namespace kg::gate
