#include "support/system.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <sys/utsname.h>
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "model/error.hpp"
#include "model/text.hpp"

namespace kg::gate {

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

std::chrono::duration<double> seconds_setting(const char* name, const char* otherwise) {
  const std::string text = setting(name).empty() ? otherwise : setting(name);
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if ((*end != '\0' && std::string_view{end} != "s") || !(seconds >= 0)) {
    throw InputError{name, fmt::format(R"("{}" is no number of seconds)", text)};
  }
  return std::chrono::duration<double>{seconds};
}

Variables all_settings() {
  std::string entries;
  for (char** next = environ; *next != nullptr; ++next) entries.append(*next).push_back('\0');
  return parse_variables(entries);
}

Variables parse_variables(const std::string& entries) {
  Variables variables;
  for (const std::string& entry : lines_of(entries, '\0')) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

std::filesystem::path own_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::filesystem::path helpers_folder() {
  return own_program().parent_path().parent_path() / "lib/kernelgate";
}

std::filesystem::path find_on_the_path(const std::string& program, const std::string& path) {
  for (const std::filesystem::path folder : lines_of(path, ':')) {
    std::error_code unreadable;
    if (std::filesystem::is_regular_file(folder / program, unreadable))
      return std::filesystem::absolute(folder / program);
  }
  return {};
}

bool is_on_the_path() {
  std::error_code absent;
  return std::filesystem::equivalent(find_on_the_path("kernelgate"), own_program(), absent);
}

std::string processor() {
  utsname names{};
  uname(&names);
  return names.machine;
}

unsigned core_count() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

double seconds_now() {
  return std::chrono::duration<double>{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

std::string today() {
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace kg::gate
