#include "support/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <utility>

#include "model/text.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

QuietOutput* quiet_output = nullptr;
std::string last_progress;

std::string own_line(const std::string& text) {
  return "kernelgate: " + printable(text, true);
}

void tell_the_driver(const std::string& text) {
  if (const std::string file = setting(kProgressFileVariable); !file.empty()) std::ofstream{file} << text;
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 8 ? size.ws_col : 80;
}

}  // namespace

void tell(const std::string& text) {
  if (quiet_output != nullptr) {
    quiet_output->write(own_line(text), true);
  } else {
    std::cerr << defused(own_line(text)) << '\n';
  }
}

void progress(const std::string& text) {
  tell_the_driver(last_progress = text);
  pass_on(own_line(text));
  if (quiet_output != nullptr) quiet_output->set_status(text, "");
}

void progress_within(const std::string& text) {
  tell_the_driver(last_progress.empty() ? text : last_progress + ", " + text);
  if (quiet_output != nullptr) quiet_output->set_detail(text);
}

void pass_on(const std::string& line, bool is_shown) {
  if (quiet_output != nullptr) {
    quiet_output->write(line, false);
  } else if (is_shown) {
    std::cerr << defused(line) + '\n';
  }
}

void refresh_progress() {
  if (quiet_output != nullptr) quiet_output->refresh();
}

QuietOutput::QuietOutput(bool is_verbose)
    : shows_all_(is_verbose), is_a_terminal_(isatty(STDERR_FILENO) == 1 && setting("TERM") != "dumb") {
  quiet_output = this;
  if (is_verbose) return;
  constexpr const char* kTitle = "KernelGate's build and tests";
  if (setting("GITHUB_ACTIONS") == "true") {
    std::cerr << fmt::format("::group::{}\n", kTitle);
    fold_end_ = "::endgroup::\n";
  } else if (setting("GITLAB_CI") == "true") {
    std::cerr << fmt::format("\33[0Ksection_start:{}:kernelgate[collapsed=true]\r\33[0K{}\n",
                             std::time(nullptr), kTitle);
    fold_end_ = "\33[0Ksection_end:{}:kernelgate\r\33[0K\n";
  }
  shows_all_ = !fold_end_.empty();
}

QuietOutput::~QuietOutput() {
  clear_line();
  if (const std::size_t time = fold_end_.find("{}"); time != std::string::npos)
    fold_end_.replace(time, 2, std::to_string(std::time(nullptr)));
  std::cerr << fold_end_;
  quiet_output = nullptr;
}

void QuietOutput::log_to(const std::filesystem::path& log) {
  std::error_code unwritable;  // the gate can do without it
  std::filesystem::create_directories(log.parent_path(), unwritable);
  log_.open(log);
  log_ << std::exchange(unlogged_, "") << std::flush;
  progress_file_ = std::filesystem::absolute(log).replace_filename("progress");
  std::filesystem::remove(progress_file_, unwritable);
}

void QuietOutput::write(const std::string& line, bool must_be_seen) {
  if (progress_file_.empty()) unlogged_ += line + '\n';
  log_ << line << '\n' << std::flush;
  if (!must_be_seen && !shows_all_) return;
  clear_line();
  std::cerr << defused(line) + '\n';
}

void QuietOutput::set_status(const std::string& status, const std::string& detail) {
  status_ = status;
  detail_ = detail;
  std::error_code absent;
  std::filesystem::remove(progress_file_, absent);
  refresh();
}

void QuietOutput::refresh() {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (std::this_thread::get_id() != owner_ || now < next_ || status_.empty()) return;
  const bool rewrites = is_a_terminal_ && !shows_all_;
  next_ = now + (rewrites ? 200ms : std::clamp<Clock::duration>(now - start_, 5s, shows_all_ ? 15s : 5min));
  constexpr std::size_t kLongestStatus = 200;
  const std::string from_a_test = start_of(progress_file_, kLongestStatus);
  if (shows_all_ && from_a_test.empty()) return;
  std::vector<std::string> parts{status_, detail_, from_a_test};
  std::erase(parts, "");
  const std::string line =
      printable(fmt::format("kernelgate: {} ({} s)", join(parts),
                            std::chrono::duration_cast<std::chrono::seconds>(now - start_).count()));
  clear_line();
  std::cerr << (rewrites ? shortened(line, terminal_columns() - 2) : defused(line) + '\n') << std::flush;
  has_a_line_ = rewrites;
}

void QuietOutput::clear_line() {
  if (std::exchange(has_a_line_, false)) std::cerr << "\r\33[K";
}

}  // namespace kg::gate
