// What a command says on standard error while it works.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace kg::gate {

// Names a file through which a process under CTest tells `kernelgate ci` what it is doing.
inline constexpr const char* kProgressFileVariable = "KERNELGATE_PROGRESS_FILE";

// A line that the user must see.
void tell(const std::string& text);
// What it is doing now. Without a QuietOutput, each is a line.
void progress(const std::string& text);
// How far that has got. Only a QuietOutput shows it.
void progress_within(const std::string& text);
// A line of another program. A QuietOutput logs it, and otherwise it is printed if `is_shown`.
void pass_on(const std::string& line, bool is_shown = true);
// Every wait calls this.
void refresh_progress();

// While there is one, progress takes one line of a terminal, or ever fewer lines elsewhere, and the rest goes
// to a log. GitHub and GitLab get all of it in a folded group, because their runners may not keep the log.
class QuietOutput {
 public:
  explicit QuietOutput(bool is_verbose);
  ~QuietOutput();
  QuietOutput(const QuietOutput&) = delete;
  QuietOutput& operator=(const QuietOutput&) = delete;

  // The log gets what came before, too.
  void log_to(const std::filesystem::path& log);
  // For kProgressFileVariable.
  [[nodiscard]] const std::filesystem::path& progress_file() const { return progress_file_; }

  void write(const std::string& line, bool must_be_seen);
  void set_status(const std::string& status, const std::string& detail);
  void set_detail(const std::string& detail) { set_status(status_, detail); }
  // Does nothing on another thread than the one that made it.
  void refresh();

 private:
  using Clock = std::chrono::steady_clock;

  void clear_line();

  std::thread::id owner_ = std::this_thread::get_id();
  std::string fold_end_;
  bool shows_all_;
  bool is_a_terminal_;
  std::ofstream log_;
  std::string unlogged_;
  std::filesystem::path progress_file_;
  std::string status_;
  std::string detail_;
  bool has_a_line_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_;
};

}  // namespace kg::gate
