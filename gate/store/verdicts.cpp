#include "store/verdicts.hpp"

#include <unistd.h>

#include <algorithm>

#include "formats/verdict.hpp"
#include "store/secrets.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

}  // namespace

bool is_nested_run() {
  return !setting(kNestedRun).empty();
}

bool is_owner_of_this_run(const std::string& process) {
  return !is_nested_run() && (process == std::to_string(getppid()) || process == setting(kDriver));
}

void RunFiles::begin() const {
  for (const fs::path& path : {summary(), page(), verdicts(), comparison(), isolation(), cards(), spread(),
                               nightly_mark(), explaining(), tested(), timed(), batches()})
    fs::remove_all(path);
  write_file(start_mark(), "");
}

fs::path RunFiles::verdict_of(const std::string& test) const {
  constexpr std::size_t kLongestName = 200;
  std::string name = shortened(test, kLongestName);
  std::ranges::replace(name, '/', '+');
  if (name != test) name += '-' + digest(test);
  return verdicts() / (name + ".json");
}

void RunFiles::save(const std::string& test, Verdict verdict) const {
  hide_secrets(verdict, folder_.parent_path());
  discard_file(summary());  // CTest runs no hooks when it is started in a folder below the build's top
  write_file(verdict_of(test), format_verdict(verdict));
}

std::vector<fs::path> verdict_files_in(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths)
    std::ranges::move(fs::is_directory(path) ? json_files_in(path) : std::vector<fs::path>{path},
                      std::back_inserter(files));
  return files;
}

Verdict merge_verdict_files(const std::vector<std::string>& paths) {
  Verdict merged;
  for (const fs::path& file : verdict_files_in(paths)) {
    try {
      merged.merge(parse_verdict(read_file(file), file.string()));
    } catch (const InputError& error) {
      merged.add_finding(Effect::invalid, {Why::quotation, error.what()}, Why::correct_the_input);
    }
  }
  return merged;
}

}  // namespace kg::gate
