// Spares the base's build what the change's has compiled already.
//
// A compiler cache cannot do that safely. To share objects between two folders it must rewrite __FILE__, and
// that would change the user's own build. So each of the base's compile commands first reads a small script.
// That takes the change's object if all its inputs are the same by then. Otherwise it has the compiler spell
// __FILE__ as the change's does, so that the same code gives the same object.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

// Whether the change's objects are known to be of today's sources and flags, or their times must tell.
enum class Reuse : std::uint8_t { none, what_is_current, all };

// Call it before each build of `base`. It takes nothing from an object that both names the checkout and may
// open a file, because that might find the change's data by __FILE__.
class ReusedObjects {
 public:
  ReusedObjects(const Workspace& own, const Folders& base, const BuildGraph& graph,
                const std::vector<std::filesystem::path>& sources, Reuse reuse);
  // Removes what the build has not taken.
  ~ReusedObjects();
  ReusedObjects(const ReusedObjects&) = delete;
  ReusedObjects& operator=(const ReusedObjects&) = delete;

 private:
  std::vector<std::filesystem::path> offered_;
};

// If a base has opened the change's file, __FILE__ may have led it there. Later bases are then compiled
// whole.
void forbid_reuse(const Suite& suite);
bool is_reuse_forbidden(const Suite& suite);

}  // namespace kg::gate
