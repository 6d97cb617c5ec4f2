#include <fmt/format.h>

#include <algorithm>

#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "formats/baseline.hpp"
#include "formats/renames.hpp"
#include "judge/renames.hpp"
#include "store/baselines.hpp"
#include "store/replace.hpp"
#include "store/suite.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

class RenameCommand : public Command {
 public:
  Usage usage() override {
    return {
        "rename",
        "Give a benchmark or a program a new name, and keep its times and history",
        {{{"old", &rename_.from, "The name until now; one * stands for any text", "", true},
          {"new", &rename_.to, "The name from now on, with the * if the old one has it", "", true},
          {"--program", &rename_.is_program,
           "They are a program's names, though a benchmark has the old one too"},
          {"--unrecorded", &is_unrecorded_, "No baseline has it, and only a base knows the old name"},
          {"--baselines", &folder_, "The baselines folder; by default ./baselines, or the build's", "DIR"},
          {.name = "--baseline",
           .value = &file_,
           .help = "A single file, as kernelgate record writes it",
           .type = "FILE",
           .excludes = {"--baselines", "--program"}},
          build_option(build_)}}};
  }

  int run() override {
    rename_.date = today();
    require_valid(rename_);
    if (file_.empty()) {
      plan_folders();
    } else {
      const std::string bytes = read_file(file_);
      if (!plan_file(file_, file_, bytes, parse_baseline(bytes, shown_path(file_))))
        throw InputError{file_, "it has no benchmark " + rename_.from};
    }
    replace_files(files_);
    for (const Replacement& file : files_) {
      if (!file.new_bytes.empty() && file.new_bytes != file.old_bytes)
        print(fmt::format("Wrote {}\n", shown_path(file.path)));
    }
    for (const std::string& item : outdated_) print(printable(item) + '\n');
    print(fmt::format("Next: Rename it in {}{}, and commit all of that together.\n",
                      rename_.is_program ? "CMakeLists.txt" : "the source",
                      outdated_.empty() ? "" : " and in the policy"));
    return 0;
  }

 private:
  [[nodiscard]] std::set<fs::path> folders() const {
    if (!folder_.empty() && !fs::is_directory(folder_)) throw InputError{folder_, "no such folder"};
    if (!folder_.empty()) return {folder_};
    if (build_.empty() && fs::is_directory("baselines")) return {"baselines"};
    std::set<fs::path> found;
    if (!build_.empty() || !default_build_dir().empty()) {
      const Suite suite = read_suite(build_);
      // kernelgate's own build may be of another project than the one at hand.
      const bool is_meant =
          !build_.empty() || !fs::exists("CMakeLists.txt") || fs::equivalent(suite.source_dir, ".");
      for (const Program& program : is_meant ? suite.programs : std::vector<Program>{})
        found.insert(program.baselines);
    }
    if (found.empty() && !fs::exists("CMakeLists.txt"))
      throw InputError{
          "there is no baselines folder here; name one with --baselines, or a build with --build"};
    return found.empty() ? std::set<fs::path>{"baselines"} : found;
  }

  void plan_folders() {
    // Each file is read once, so that the plan is checked against the very bytes that it was made from.
    std::map<fs::path, Folder> texts;
    std::map<fs::path, BaselineFolder> contents;
    bool has_baselines = false;
    bool names_a_benchmark = false;
    bool names_a_program = false;
    for (const fs::path& folder : folders()) {
      texts[folder] = read_folder(folder);
      contents[folder] = parse_folder(texts[folder], shown_path(folder) + '/');
      for (const auto& [path, baseline] : contents[folder].baselines) {
        has_baselines = true;
        names_a_program = names_a_program || matches(rename_.from, program_of(path));
        names_a_benchmark = names_a_benchmark || has_it(baseline);
      }
    }
    rename_.is_program = rename_.is_program || (names_a_program && !names_a_benchmark);
    require_valid(rename_);
    const bool is_recorded = rename_.is_program ? names_a_program : names_a_benchmark;
    if (has_baselines && !is_recorded && !is_unrecorded_)
      throw InputError{rename_.from,
                       "no baseline has that name. If it has not been recorded yet, add --unrecorded."};
    for (const auto& [folder, held] : contents) plan_folder(folder, texts.at(folder), held, is_recorded);
  }

  void plan_folder(const fs::path& folder, const Folder& texts, const BaselineFolder& contents,
                   bool is_recorded) {
    const Renames step{{rename_}};
    bool is_here = false;
    std::set<std::string> names{rename_.from};
    for (const auto& [path, baseline] : contents.baselines) {
      if (plan_file(folder / path, folder / renamed_path(path, step), texts.at(path), baseline))
        is_here = true;
      for (const auto& [name, entry] : baseline.benchmarks) names.insert(name);
    }
    if (is_recorded && !is_here) return;
    Renames all = contents.renames;
    all.steps.push_back(rename_);
    files_.push_back({folder / kRenamesFile, texts.contains(kRenamesFile) ? texts.at(kRenamesFile) : "",
                      format_renames(all)});
    std::ranges::copy(outdated_items(contents.policy, names, step), std::back_inserter(outdated_));
  }

  // Whether the rename changes it. Any other is still listed, since the plan holds only while it stays as it
  // is.
  bool plan_file(const fs::path& path, const fs::path& new_path, const std::string& bytes,
                 const Baseline& baseline) {
    if (new_path != path) {
      if (fs::exists(new_path))
        throw InputError{shown_path(new_path), "another program has that name already"};
      files_.insert(files_.end(), {{new_path, "", bytes}, {path, bytes, ""}});
      return true;
    }
    const bool changes = !rename_.is_program && has_it(baseline);
    files_.push_back({path, bytes, changes ? format_baseline(renamed(baseline, {{rename_}})) : bytes});
    return changes;
  }

  [[nodiscard]] bool has_it(const Baseline& baseline) const {
    return std::ranges::any_of(baseline.benchmarks,
                               [&](const auto& item) { return matches(rename_.from, item.first); });
  }

  Rename rename_;
  bool is_unrecorded_ = false;
  std::string folder_;
  std::string file_;
  std::string build_;
  std::vector<Replacement> files_;
  std::vector<std::string> outdated_;
};

}  // namespace

std::unique_ptr<Command> rename_command() {
  return std::make_unique<RenameCommand>();
}

}  // namespace kg::gate::commands
