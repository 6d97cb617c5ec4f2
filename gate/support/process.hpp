// Child processes that end at a time limit, and with their parent.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kg::gate {

struct Command {
  std::vector<std::string> arguments;
  // Set on top of our own environment, from which the settings of GoogleTest and Google Benchmark are
  // removed.
  std::map<std::string, std::string> environment;
  std::chrono::duration<double> limit = std::chrono::minutes{1};
  bool keep_errors = true;  // standard error goes into the output, or nowhere
};

struct Exit {
  std::optional<int> code;  // none if it was killed
  std::string ending;       // "exited with code 3", "was killed by signal 11 (Segmentation fault)"
  std::string output;

  [[nodiscard]] bool ok() const { return code == 0; }
  // Its ending and its last lines.
  [[nodiscard]] std::string describe() const;
};

Exit execute(const Command& command);

// A variable of our own environment, as text or as a time limit.
std::string setting(const char* name, const char* otherwise = "");
std::chrono::duration<double> seconds_setting(const char* name, const char* otherwise);

std::filesystem::path own_program();
// Quoted for a shell, if it needs that.
std::string shell_word(const std::string& word);
// Relative to the current folder, if it is inside it.
std::string shown_path(const std::filesystem::path& path);
// A line on standard error.
void progress(const std::string& text);

// Removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace kg::gate
