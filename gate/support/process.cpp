// Boost.Process would do some of this, but its interface differs between the Boost versions that runners
// have.
#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "model/text.hpp"
#include "model/tool_output.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kLargestDataBytes = std::size_t{1} << 30U;

void check_system(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), action};
}

bool is_inherited(std::string_view name) {
  // Git sets these for a hook. They would point every git that we or a build start at the user's HEAD and
  // index.
  constexpr std::array kRepositoryVariables{"GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                            "GIT_COMMON_DIR",
                                            "GIT_CONFIG",
                                            "GIT_DIR",
                                            "GIT_GRAFT_FILE",
                                            "GIT_IMPLICIT_WORK_TREE",
                                            "GIT_INDEX_FILE",
                                            "GIT_INTERNAL_SUPER_PREFIX",
                                            "GIT_NAMESPACE",
                                            "GIT_OBJECT_DIRECTORY",
                                            "GIT_PREFIX",
                                            "GIT_QUARANTINE_PATH",
                                            "GIT_SHALLOW_FILE",
                                            "GIT_WORK_TREE"};
  // An inherited filter or shard would narrow the gate. Blocking launches would stall behind a held stream.
  return !name.starts_with("GTEST_") && !name.starts_with("BENCHMARK_") && !name.starts_with("TESTBRIDGE_") &&
         name != "CUDA_LAUNCH_BLOCKING" && std::ranges::count(kRepositoryVariables, name) == 0;
}

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : with_overrides(all_settings(), command.inherited)) {
    if (is_inherited(name) && !command.environment.contains(name))
      variables.push_back(fmt::format("{}={}", name, value));
  }
  for (const auto& [name, value] : command.environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns the end to read from.
int make_pipe(Descriptor& writer) {
  std::array<int, 2> ends{};
  check_system(pipe2(ends.data(), O_CLOEXEC) == 0, "making a pipe");
  writer.reset(ends[1]);
  return ends[0];
}

// Starts a process group whose leader only waits for `lifeline` to close, and then kills the group. An orphan
// would keep using the GPU after our lock on it has gone.
pid_t start_group(Descriptor& lifeline) {
  const Descriptor other_end{make_pipe(lifeline)};
  const pid_t leader = fork();
  check_system(leader >= 0, "starting a process");
  setpgid(leader, leader);  // in both processes, so that it holds whichever runs first
  if (leader != 0) return leader;

  static_cast<void>(std::signal(SIGTERM, SIG_IGN));
  dup2(other_end.get(), STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char nothing = 0;
  while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR) {
  }
  kill(-getpid(), SIGKILL);
  _exit(0);
}

pid_t start(const Command& command, pid_t group, int output, int errors) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environment_for(command);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(variables);
  const pid_t child = fork();
  check_system(child >= 0, "starting a process");
  setpgid(child, group);
  if (child != 0) return child;

  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_DFL));
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (nowhere < 0) _exit(127);
  if (command.shared_descriptor >= 0) fcntl(command.shared_descriptor, F_SETFD, 0);
  dup2(nowhere, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0)
    execvpe(argv[0], argv.data(), envp.data());
  dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[0], std::strerror(errno));
  _exit(127);
}

std::string end_of(const Descriptor& file) {
  constexpr off_t kBytes = 65536;
  std::string text(kBytes, '\0');
  const off_t start = std::max<off_t>(lseek(file.get(), 0, SEEK_END) - kBytes, 0);
  text.resize(
      static_cast<std::size_t>(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), start), 0)));
  return text;
}

}  // namespace

std::string Exit::describe() const {
  constexpr std::size_t kTailBytes = 3000;
  const std::string& log = errors.empty() ? output : errors;
  std::string tail = log.size() <= kTailBytes ? log : log.substr(log.find('\n', log.size() - kTailBytes) + 1);
  tail = printable(tail.substr(0, std::min(tail.find_last_not_of(" \n") + 1, kTailBytes)), true);
  return tail.empty() ? status : status + ":\n" + tail;
}

std::string Exit::describe_errors() const {
  return status + ":\n" + lines_that_matter(output);
}

Child::Child(const Command& command)
    : limit_(command.limit), on_line_(command.on_line), name_(command.arguments.front()) {
  // If it were ignored, as a parent can arrange, the system would throw the exit status away.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  group_ = start_group(lifeline_);
  Descriptor writer{-1};
  output_.reset(make_pipe(writer));
  if (command.output == Output::data) {
    errors_.reset(memfd_create("errors", MFD_CLOEXEC));
    check_system(errors_.get() >= 0, "starting a process");
  }
  process_ =
      start(command, group_, writer.get(), command.output == Output::data ? errors_.get() : writer.get());
}

Child::~Child() {
  // Another kernelgate among them has folders to remove.
  if (!status_) stop(SIGTERM);
  stop(SIGKILL);
  waitpid(group_, nullptr, 0);
}

Exit Child::wait() {
  const auto deadline = start_ + limit_;
  while (!has_ended() && Clock::now() < deadline) {
    throw_if_cancelled();
    refresh_progress();
    read_output(50ms);
  }
  throw_if_cancelled();
  for (const auto last = Clock::now() + 1s; Clock::now() < last && read_output(0ms);) {
  }
  Exit exit{.output = std::move(printed_), .timed_out = !status_};
  if (errors_.get() >= 0) exit.errors = end_of(errors_);
  if (!status_) {
    exit.status = fmt::format("did not end within {:g} s", limit_.count());
  } else if (WIFEXITED(*status_)) {
    exit.code = WEXITSTATUS(*status_);
    exit.status = fmt::format("exited with code {}", WEXITSTATUS(*status_));
  } else {
    exit.status =
        fmt::format("was killed by signal {} ({})", WTERMSIG(*status_), strsignal(WTERMSIG(*status_)));
  }
  return exit;
}

bool Child::attend() {
  throw_if_cancelled();
  read_output(0ms);
  return Clock::now() < start_ + limit_;
}

bool Child::has_ended() {
  int status = 0;
  if (!status_ && waitpid(process_, &status, WNOHANG) == process_) status_ = status;
  return status_.has_value();
}

bool Child::read_output(std::chrono::milliseconds patience) {
  pollfd request{.fd = output_.get(), .events = POLLIN};
  if (poll(&request, 1, static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 65536> chunk{};
  const ssize_t count = read(output_.get(), chunk.data(), chunk.size());
  if (count <= 0) {
    std::this_thread::sleep_for(
        std::min<std::chrono::microseconds>(patience, 200us));  // closed, a moment before the exit
    return false;
  }
  const bool is_data = errors_.get() >= 0;
  if (is_data && on_line_) printed_.erase(0, std::exchange(shown_, 0));
  if (is_data && printed_.size() > kLargestDataBytes)
    throw InputError{name_,
                     fmt::format("it printed more than the limit of {} MiB", kLargestDataBytes >> 20U)};
  if (!is_data && printed_.size() > kLargestFileBytes / 2) {
    shown_ -= std::min(shown_, printed_.size() / 2);
    printed_.erase(0, printed_.size() / 2);
  }
  printed_.append(chunk.data(), static_cast<std::size_t>(count));
  for (std::size_t end = 0; on_line_ && (end = printed_.find('\n', shown_)) != std::string::npos;
       shown_ = end + 1) {
    on_line_(printed_.substr(shown_, end - shown_));
  }
  return true;
}

void Child::stop(int signal) {
  kill(-group_, signal);
  if (!status_) kill(process_, signal);  // it may have left the group
  // A process stuck in a driver cannot be killed, so the wait for it is bounded.
  for (const auto deadline = Clock::now() + 2s; !has_ended() && Clock::now() < deadline;)
    std::this_thread::sleep_for(2ms);
}

Exit execute(const Command& command) {
  return Child{command}.wait();
}

}  // namespace kg::gate
