// A project may reach what lies beside its checkout by a relative path, such as ../sdk.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// Gives a new checkout those neighbours. One that the project uses may be written to, so it is copied if it
// is small. The others are links. Returns the files that were copied.
// NOLINTNEXTLINE(modernize-use-nodiscard)
LocalFiles::Stamps give_neighbours(const Workspace& own, const Folders& other);

// Where `other` has its copy of such a file.
std::filesystem::path copy_of_neighbour(const std::filesystem::path& file, const Folders& own,
                                        const Folders& other);

// Replaces that copy. Returns false if the file is gone, or can no longer be copied.
bool copy_neighbour_again(const std::filesystem::path& file, const Folders& own, const Folders& other);

}  // namespace kg::gate
