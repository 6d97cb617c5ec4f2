#include "measure/sources/guard.hpp"

#include "builds/isolation.hpp"

#include <algorithm>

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

bool Guard::forbids_any(const std::set<std::string>& files) const {
  return std::ranges::any_of(files_, [&](const std::string& file) { return files.contains(file); });
}

std::filesystem::path Guard::opened_by(const std::function<void()>& run) const {
  Watch watched = watch();
  try {
    run();
  } catch (const Stop&) {
    if (watched.opened().empty()) throw;
  }
  return watched.opened().empty() ? std::filesystem::path{} : *watched.opened().begin();
}

void Guard::run_alone(bool has_been_clean, const std::function<void()>& run) const {
  if (company != nullptr && has_been_clean) {
    run();
    return;
  }
  std::filesystem::path opened = opened_by(run);
  // An editor or a backup may open a file too. That explains one process among several, but not the first,
  // which may have kept what it read for the others.
  if (!opened.empty() && has_been_clean) opened = opened_by(run);
  if (!opened.empty() && company != nullptr) company->alone([&] { opened = opened_by(run); });
  if (!opened.empty()) throw error_for(opened);
}

IsolationError Guard::error_for(const std::filesystem::path& opened) const {
  if (derived_.contains(opened)) return used_what_the_change_made(who_, opened, derived_.at(opened));
  return is_base_ ? opened_the_changes_file(who_, opened) : opened_the_bases_file(who_, opened);
}

}  // namespace kg::gate
