#include "commands/forges.hpp"
#include "commands/publish.hpp"
#include "formats/baseline.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

class ProposeCommand : public Command {
 public:
  Usage usage() override {
    return {"propose",
            "Open a GitHub pull request with the baselines that a GPU runner has recorded",
            {{{"folder", &folder_, "Holds the runner's baselines/ and the update's report.md", "DIR", true},
              {"--branch", &branch_, "A new branch for the pull request", "NAME", true},
              {"--baselines", &baselines_, "The repository's baselines folder", "DIR"}}}};
  }

  int run() override {
    const fs::path report = fs::path{folder_} / "report.md";
    if (!fs::is_regular_file(fs::symlink_status(report))) throw InputError{report.string(), "no such file"};
    for (const auto& [path, bytes] : recorded_times()) write_file(baselines_ / path, bytes);
    call({"git", "add", "--", baselines_});
    if (call({"git", "diff", "--cached", "--name-only", "--", baselines_}).empty()) {
      tell("nothing moved, so there is no pull request to open");
      return 0;
    }
    const std::vector<std::string> base = lines_of(call({"git", "branch", "--show-current"}));
    if (base.empty()) throw InputError{"HEAD is on no branch, so the pull request would have no target"};
    call({"git", "switch", "--create", branch_});
    call({"git", "-c", "user.name=github-actions[bot]", "-c",
          "user.email=41898282+github-actions[bot]@users.noreply.github.com", "commit", "--quiet",
          "--message", kTitle, "--", baselines_});
    call({"git", "-c", "credential.helper=!gh auth git-credential", "push", "origin", branch_});
    print(call({"gh", "pr", "create", "--base", base.front(), "--head", branch_, "--title", kTitle,
                "--body-file", report}));
    return 0;
  }

 private:
  static constexpr const char* kTitle = "Update the baselines";

  // Times only: this job can write to the repository, and the runner should not choose what.
  [[nodiscard]] std::map<fs::path, std::string> recorded_times() const {
    const fs::path recorded = fs::path{folder_} / "baselines";
    if (!fs::is_directory(recorded)) throw InputError{recorded.string(), "no such folder"};
    std::map<fs::path, std::string> files;
    for (const fs::path& file : json_files_in(recorded)) {
      const fs::path path = file.lexically_relative(recorded);
      if (!path.has_parent_path() || *path.begin() == "resources" || fs::is_symlink(file)) continue;
      files[path] = read_file(file);
      parse_baseline(files[path], file.string());
    }
    return files;
  }

  std::string folder_;
  std::string branch_;
  std::string baselines_ = "baselines";
};

}  // namespace

std::unique_ptr<Command> propose_command() {
  return std::make_unique<ProposeCommand>();
}

}  // namespace kg::gate::commands
