#include "measure/sources/guard.hpp"

#include "builds/isolation.hpp"

namespace kg::gate {

Guard Guard::of_base(const Isolation& isolation, const std::string& program) {
  Guard guard;
  guard.who_ = "The base's " + program;
  guard.is_base_ = true;
  guard.files_ = isolation.changed;
  guard.derived_ = isolation.derived;
  for (const auto& [input, source] : isolation.derived) guard.files_.push_back(input);
  return guard;
}

Guard Guard::of_change(const Isolation& isolation, const std::string& program) {
  Guard guard;
  guard.who_ = "The change's " + program;
  guard.files_ = isolation.base;
  return guard;
}

Watch Guard::watch() const {
  return Watch{with_python_caches(files_)};
}

IsolationError Guard::error_for(const std::filesystem::path& opened) const {
  if (derived_.contains(opened)) return used_what_the_change_made(who_, opened, derived_.at(opened));
  return is_base_ ? opened_the_changes_file(who_, opened) : opened_the_bases_file(who_, opened);
}

}  // namespace kg::gate
