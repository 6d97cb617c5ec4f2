// A project may reach what lies beside its checkout by a relative path, such as ../sdk.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// The original of each copied file, and its copy.
using NeighbourCopies = std::map<std::filesystem::path, std::filesystem::path>;

// Gives a new checkout those neighbours. One that the project uses may be written to, so it is copied if it
// is small. The others are links. NOLINTNEXTLINE(modernize-use-nodiscard)
NeighbourCopies give_neighbours(const Workspace& own, const Folders& other);

}  // namespace kg::gate
