#include "measure/vanished_tests.hpp"

#include <algorithm>
#include <set>

#include "formats/test_sources.hpp"
#include "support/files.hpp"
#include "support/git.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Over all the files together, so that what only moved is not gone.
struct Declared {
  std::multiset<std::string> tests;
  std::set<fs::path> sources;

  void add(const std::string& path, const std::string& text) {
    for (const std::string& name : declared_tests(path, text)) tests.insert(name);
    for (const std::string& source : named_sources(path, text))
      sources.insert((fs::path{path}.parent_path() / source).lexically_normal());
  }
};

}  // namespace

std::vector<std::string> tests_gone_from_sources(const fs::path& repository, const std::string& commit) {
  const std::string fork = merge_base(repository, commit);
  Declared before;
  Declared after;
  for (const std::string& path : files_changed_since(repository, fork)) {
    if (!may_declare_tests(path)) continue;
    before.add(path, file_at(repository, fork, path));
    if (fs::is_regular_file(repository / path)) after.add(path, read_file(repository / path));
  }
  std::vector<std::string> gone;
  std::ranges::set_difference(before.tests, after.tests, std::back_inserter(gone));
  for (const fs::path& source : before.sources) {
    if (after.sources.contains(source)) continue;
    const fs::path place = repository / source;
    for (const fs::path& file : fs::is_regular_file(place) ? std::vector{place} : files_in(place)) {
      if (may_declare_tests(file))
        std::ranges::move(declared_tests(file, read_file(file)), std::back_inserter(gone));
    }
  }
  return gone;
}

}  // namespace kg::gate
