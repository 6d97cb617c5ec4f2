#include "trace/launch_list.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "model/coverage.hpp"

namespace kg::trace {
namespace {

const char* list_file() {
  const char* file = std::getenv(gate::kLaunchesFileVariable);
  return file == nullptr ? "" : file;
}

void append_once(const std::string& line) {
  static std::mutex mutex;
  static auto* const lines = new std::set<std::string>;  // the last ones come while the process ends
  const std::scoped_lock lock{mutex};
  if (!lines->insert(line).second) return;
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): kernelgate names the file for its own child
  const int file = open(list_file(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return;
  // Without room for it, the kernel is only reported as not launched.
  [[maybe_unused]] const ssize_t written = write(file, (line + '\n').data(), line.size() + 1);
  close(file);
}

}  // namespace

bool lists_launches() {
  static const bool lists = *list_file() != '\0';
  return lists;
}

void list_launch(const char* symbol) {
  if (symbol != nullptr) append_once(symbol);
}

void list_problem(const std::string& text) {
  append_once(gate::kUnseenMark + text);
}

}  // namespace kg::trace
