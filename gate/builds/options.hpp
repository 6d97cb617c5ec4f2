// The options that a build was configured with, for building another commit alike. They are what the user
// chose, and not the project's defaults: a change to a default is part of what is judged.
#pragma once

#include "builds/differences.hpp"
#include "support/process.hpp"

namespace kg::gate {

// All values are marked.
using Options = CmakeCache;

Options options_of(const Folders& folders);

// The toolchain and what the command line gave. With `by_preset`, without what a preset would give.
Options known_options(const Workspace& own, bool by_preset);

// Configures `other` from an empty CMake cache, with its own copy of the user's preset if it has one.
// Its objects stay, and the build tool knows which of them that leaves out of date.
Exit configure_like(const Workspace& own, const Folders& other, const Options& more);

// Options also come from the environment, an editor or an earlier commit, and CMake's cache does not say
// which those are. They show as differences from a new build of the same sources, which is made in `scratch`.
// Throws Stop if there can be none.
struct UnknownOptions {
  Options differing;
  Options absent;  // from the new build
};
UnknownOptions options_of_unknown_origin(const Workspace& own, const std::filesystem::path& scratch);

// Whether a file of that name can hold an option's default.
bool sets_options(const std::filesystem::path& file);
// Whether a default can have changed since the user's build was first configured.
bool may_hold_old_defaults(const Workspace& own, const std::vector<std::filesystem::path>& differing_sources);

// "FAST OFF -> ON" for each option that two builds both have, with different values. A value that could be a
// secret is not shown.
std::vector<std::string> differing_options(const Folders& base, const Folders& changed);

}  // namespace kg::gate
