// CMake may download or generate an ignored file only if it is absent. A base that was given the change's
// copy would keep it, so the base is first configured without such files, and shows which it makes itself.
#pragma once

#include "builds/differences.hpp"

namespace kg::gate {

struct ConfigureProducts {
  std::set<std::filesystem::path> made;  // the inputs that the base makes too
  std::set<std::filesystem::path>
      withheld;  // those that the change makes otherwise, so the base keeps its own
  bool depends_on_the_change = false;
};

// `base` has only the essential inputs, and `configure` configures it. A copy of the change may be made in
// `scratch`.
ConfigureProducts find_configure_products(const Workspace& own, const Folders& base,
                                          const std::function<void()>& configure,
                                          const std::filesystem::path& scratch);

}  // namespace kg::gate
