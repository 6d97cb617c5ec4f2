// Boost.Process would do most of this, but its interface differs between the Boost versions that runners
// have.
#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <system_error>
#include <thread>

#include "formats/text.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

void check_system(bool succeeded, const char* action) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), action};
}

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> variables;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string variable = *next;
    // An inherited filter or shard would narrow the gate. Blocking launches would stall behind a held stream.
    const bool unwanted = variable.starts_with("GTEST_") || variable.starts_with("BENCHMARK_") ||
                          variable.starts_with("TESTBRIDGE_") ||
                          variable.starts_with("CUDA_LAUNCH_BLOCKING=");
    if (!unwanted && !command.environment.contains(variable.substr(0, variable.find('=')))) {
      variables.push_back(variable);
    }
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

pid_t start(const Command& command, int output) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = environment_for(command);
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(variables);
  const pid_t child = fork();
  check_system(child >= 0, "starting a process");
  if (child != 0) return child;

  // An orphan would keep using the GPU after our lock on it has gone.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (nowhere < 0) _exit(127);
  dup2(nowhere, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(command.keep_errors ? output : nowhere, STDERR_FILENO);
  execvpe(argv[0], argv.data(), envp.data());
  dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[0], std::strerror(errno));
  _exit(127);
}

// Reads what is there, waiting up to `patience`. Returns whether anything came.
bool read_some(int descriptor, std::string& output, std::chrono::milliseconds patience) {
  pollfd request{.fd = descriptor, .events = POLLIN};
  if (poll(&request, 1, static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 65536> chunk{};
  const ssize_t count = read(descriptor, chunk.data(), chunk.size());
  if (count <= 0) {
    std::this_thread::sleep_for(std::min(patience, 1ms));  // closed, a moment before the exit
    return false;
  }
  if (output.size() > kLargestFileBytes) output.erase(0, output.size() / 2);
  output.append(chunk.data(), static_cast<std::size_t>(count));
  return true;
}

}  // namespace

std::string Exit::describe() const {
  constexpr std::size_t kTailBytes = 3000;
  std::string tail =
      output.size() <= kTailBytes ? output : output.substr(output.find('\n', output.size() - kTailBytes) + 1);
  tail = to_utf8(tail.substr(0, std::min(tail.find_last_not_of(" \n") + 1, kTailBytes)));
  return tail.empty() ? ending : ending + ":\n" + tail;
}

Exit execute(const Command& command) {
  std::array<int, 2> ends{};
  check_system(pipe2(ends.data(), O_CLOEXEC) == 0, "making a pipe");
  const Descriptor reader{ends[0]};
  Descriptor writer{ends[1]};
  const pid_t child = start(command, writer.get());
  writer.close();

  Exit exit;
  const auto deadline = Clock::now() + command.limit;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    read_some(reader.get(), exit.output, 50ms);
    if (Clock::now() < deadline) continue;
    kill(-child, SIGKILL);
    // A process stuck in a driver cannot be killed, so the wait for it is bounded too.
    for (int tries = 0; tries < 200 && waitpid(child, &status, WNOHANG) == 0; ++tries) {
      std::this_thread::sleep_for(10ms);
    }
    exit.ending = fmt::format("did not end within {:g} s", command.limit.count());
    return exit;
  }
  while (Clock::now() < deadline && read_some(reader.get(), exit.output, 0ms)) {
  }
  if (WIFEXITED(status)) {
    exit.code = WEXITSTATUS(status);
    exit.ending = fmt::format("exited with code {}", WEXITSTATUS(status));
  } else {
    exit.ending = fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return exit;
}

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

std::chrono::duration<double> seconds_setting(const char* name, const char* otherwise) {
  return std::chrono::duration<double>{std::strtod(setting(name, otherwise).c_str(), nullptr)};
}

fs::path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n'\"\\$`*?[]()<>|&;#~!{}") == std::string::npos) return word;
  return '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
}

std::string shown_path(const fs::path& path) {
  const fs::path relative = fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

void progress(const std::string& text) {
  std::cerr << "kernelgate: " << text << '\n';
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (fs::temp_directory_path() / "kernelgate-XXXXXX").string();
  check_system(mkdtemp(name.data()) != nullptr, "making a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kg::gate
