#include "check/notice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <set>

#include "model/tests.hpp"

namespace kg::detail {
namespace {

bool say_once(const std::string& text) {
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::scoped_lock lock{mutex};
  if (!said.insert(text).second) return false;
  fmt::print(stderr, "kernelgate: {}\n", text);
  return true;
}

}  // namespace

void notice(const std::string& text) {
  say_once(text);
}

void not_checked(const std::string& what) {
  const char* file = std::getenv(gate::kUncheckedFileVariable);
  if (say_once("not checked: " + what) && file != nullptr)
    std::ofstream{file, std::ios::app} << what.substr(0, what.find('\n')) + '\n';
}

}  // namespace kg::detail
