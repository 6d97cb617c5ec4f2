#include "measure/build_inputs.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <unordered_set>
#include "formats/cmake_cache.hpp"
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// Ninja quotes a path for the shell where it needs that.
std::string unquoted(const std::string& path) {
  if (path.size() < 2 || !path.starts_with('\'') || !path.ends_with('\'')) return path;
  return boost::replace_all_copy(path.substr(1, path.size() - 2), R"('\'')", "'");
}

// CMake quotes a path that holds a space, and only one of the two builds may lie in such a folder.
std::string without_quotes_around_folders(std::string command) {
  for (const char* start : {"\"<repository>", "\"<build>", "'<repository>", "'<build>"}) {
    for (std::size_t at = command.find(start); at != std::string::npos; at = command.find(start, at)) {
      command.erase(at, 1);
      if (const std::size_t end = command.find(*start, at); end != std::string::npos) command.erase(end, 1);
    }
  }
  return command;
}

}  // namespace

bool BuildInputs::can_read(const Suite& suite) {
  return fs::exists(suite.build_dir / "build.ninja");
}

BuildInputs::BuildInputs(const Suite& suite, const Suite& other)
    : own_(folders_of(suite)), other_(folders_of(other)) {
  if (!can_read(suite)) return;
  ninja_ =
      parse_cmake_cache(bytes_if_present(suite.build_dir / "CMakeCache.txt"))["CMAKE_MAKE_PROGRAM"].value;
  std::vector<std::string>* headers = nullptr;
  for (const std::string& line : lines_of(ask_ninja({"deps"}).value_or(""))) {
    if (line.starts_with("    ") && headers != nullptr) {
      headers->push_back(line.substr(4));
    } else if (line.ends_with("(VALID)")) {
      headers = &headers_[line.substr(0, line.rfind(": #deps"))];
    } else {
      headers = nullptr;
    }
  }
  for (const std::string& line : lines_of(ask_ninja({"targets", "all"}).value_or(""))) {
    const std::string file = line.substr(0, line.rfind(": "));
    const auto is_made_by = [&](const char* rule) {
      return line.find(rule, file.size()) != std::string::npos;
    };
    if (is_made_by("_COMPILER__") || is_made_by("_LINKER__") || is_made_by("SYMLINK")) compiled_.insert(file);
    if (is_made_by("_SHARED_LIBRARY_LINKER__") || is_made_by("_EXECUTABLE_LINKER__"))
      loadable_.push_back(file);
    // Any program may load one, and no build rule would say so.
    if (is_made_by("_MODULE_LIBRARY_LINKER__")) plugins_.push_back(file);
  }
}

std::optional<std::string> BuildInputs::ask_ninja(const std::vector<std::string>& arguments) const {
  Command command{.arguments = {ninja_, "-C", own_.build, "-t"}, .output = Output::data};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const Exit exit = execute(command);
  return exit.ok() ? std::optional{exit.output} : std::nullopt;
}

std::vector<std::string> BuildInputs::named_in(const std::string& text) const {
  const std::string with_marks = own_.marked(text);
  std::vector<std::string> files;
  std::ranges::copy_if(loadable_, std::back_inserter(files), [&](const std::string& file) {
    return with_marks.find(own_.marked(own_.build / file)) != std::string::npos;
  });
  return files;
}

std::optional<std::string> BuildInputs::fingerprint(const std::string& target) {
  std::vector<std::string> targets = plugins_;
  targets.push_back(target);
  return fingerprint_of(targets);
}

bool BuildInputs::uses_any(const std::string& target, const std::vector<std::string>& files) {
  files_used_.clear();
  return !fingerprint(target) ||
         std::ranges::any_of(files, [&](const std::string& file) { return files_used_.contains(file); });
}

// NOLINTNEXTLINE(misc-no-recursion): each call has more of a finite number of targets
std::optional<std::string> BuildInputs::fingerprint_of(const std::vector<std::string>& targets) {
  if (ninja_.empty()) return std::nullopt;
  const auto about_them = [&](const char* tool) {
    std::vector<std::string> arguments{tool};
    arguments.insert(arguments.end(), targets.begin(), targets.end());
    return ask_ninja(arguments);
  };
  const std::optional<std::string> commands = about_them("commands");
  // Ninja does not show what it puts in a response file.
  if (!commands || commands->find(".rsp ") != std::string::npos) return std::nullopt;
  std::vector<std::string> more = named_in(*commands);
  std::erase_if(more, [&](const std::string& file) { return std::ranges::count(targets, file) != 0; });
  if (!more.empty()) {
    more.insert(more.end(), targets.begin(), targets.end());
    return fingerprint_of(more);
  }
  const std::optional<std::string> inputs = about_them("inputs");
  if (!inputs) return std::nullopt;
  std::set<std::string> facts;
  for (const std::string& command : lines_of(marked(*commands)))
    facts.insert(without_quotes_around_folders(command));
  std::unordered_set<std::string_view> headers;  // most are in every object
  for (const std::string& line : lines_of(*inputs)) {
    const std::string input = unquoted(line);
    facts.insert(describe_file(input));
    if (headers_.contains(input)) {
      headers.insert(headers_.at(input).begin(), headers_.at(input).end());
    } else if (compiled_.contains(input) && input.ends_with(".o") &&
               !input.ends_with("cmake_device_link.o")) {
      return std::nullopt;  // not built, so its headers are unknown
    }
  }
  for (const std::string_view header : headers) facts.insert(describe_file(std::string{header}));
  return digest(join({facts.begin(), facts.end()}, "\n"));
}

std::optional<std::string> BuildInputs::fingerprint(const std::vector<std::string>& command) {
  std::string facts = marked(join(command, "\n"));
  for (const std::string& word : command) {
    const fs::path path = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    if (!path.is_absolute() || !marked(path).starts_with('<')) continue;
    if (fs::exists(path / "CMakeCache.txt") || fs::exists(path / ".git"))
      return std::nullopt;  // anything may lie there
    for (const fs::path& file : fs::is_directory(path) ? files_in(path) : std::vector{path})
      facts += describe_file(file);
  }
  const std::vector<std::string> built = named_in(join({command.begin() + 1, command.end()}));
  const std::optional<std::string> of_those = built.empty() ? "" : fingerprint_of(built);
  return of_those ? std::optional{digest(facts + *of_those)} : std::nullopt;
}

std::string BuildInputs::describe_file(const std::string& name) {
  const auto [entry, is_new] = descriptions_.try_emplace(name);
  Description& description = entry->second;
  if (is_new) description = describe_new_file(name);
  constexpr std::string_view kInRepository = "<repository>/";
  if (description.place.starts_with(kInRepository))
    files_used_.insert(description.place.substr(kInRepository.size()));
  return description.place + ' ' + description.content;
}

BuildInputs::Description BuildInputs::describe_new_file(const std::string& name) const {
  const fs::path file = (own_.build / name).lexically_normal();
  const std::string place = marked(file);
  // Objects and libraries hold their folder's name, so they are known by what went into them.
  constexpr std::string_view kInBuild = "<build>/";
  if (compiled_.contains(place.starts_with(kInBuild) ? place.substr(kInBuild.size())
                                                     : file.lexically_relative(own_.build).string()))
    return {place};
  // A file outside both builds is one and the same for them. The build context only names the commit.
  std::error_code unreadable;
  if (!place.starts_with('<') || place == "<build>/kernelgate/build_context.cpp" ||
      !fs::is_regular_file(file, unreadable))
    return {place};
  // What is too large to read counts as changed.
  return {place, fs::file_size(file) > kLargestFileBytes ? file.string() : digest(marked(read_file(file)))};
}

}  // namespace kg::gate
