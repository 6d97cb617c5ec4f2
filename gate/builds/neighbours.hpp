// A project may reach what lies beside its checkout by a relative path, such as ../sdk.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// Gives `other` a link to each such neighbour, except those that the user's build may write to.
void link_neighbours(const Workspace& own, const Folders& other);

}  // namespace kg::gate
