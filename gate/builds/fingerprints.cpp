#include "builds/fingerprints.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "model/text.hpp"
#include "support/files.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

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

bool may_name_inputs(const std::string& variable) {
  return variable.ends_with("FLAGS") || variable == "LINK_LIBRARIES" || variable == "LAUNCHER";
}

// The assembler reads such a file, and reports it to nobody.
bool embeds_a_file(const std::string& source) {
  return source.find(".incbin") != std::string::npos || source.find(".include \"") != std::string::npos ||
         source.find(".include \\\"") != std::string::npos;
}

}  // namespace

const std::optional<std::string>& Fingerprints::of_step(const NinjaStep& step) {
  const auto [known, is_new] = steps_.try_emplace(&step);
  if (is_new) known->second = of_new_step(step);
  return known->second;
}

NinjaVariables Fingerprints::variables_of(const NinjaStep& step) const {
  const std::string command = graph_.command_of(step);
  NinjaVariables variables = step.variables;
  // CMake writes other unused variables on its first run than on later ones.
  std::erase_if(variables, [&](const auto& variable) {
    return command.find('$' + variable.first) == std::string::npos &&
           command.find("${" + variable.first) == std::string::npos;
  });
  return variables;
}

std::string Fingerprints::command_of(const NinjaStep& step) const {
  std::string command = without_quotes_around_folders(folders_.marked(graph_.command_of(step)));
  for (const auto& [name, value] : variables_of(step))
    command.append("\n").append(name).append("=").append(
        without_quotes_around_folders(folders_.marked(value)));
  for (const std::string& input : step.inputs) command += '\n' + folders_.marked(graph_.path_of(input));
  return command;
}

std::vector<std::string> Fingerprints::files_of(const NinjaStep& step) const {
  std::vector<std::string> files;
  if (const std::vector<const std::string*>* headers = graph_.headers_of(step)) {
    for (const std::string* header : *headers) files.push_back(*header);
  }
  files.insert(files.end(), step.inputs.begin(), step.inputs.end());
  std::string flags = graph_.command_of(step);
  for (const auto& [name, value] : variables_of(step)) {
    if (may_name_inputs(name)) flags += ' ' + value;
  }
  // Such as a linker script, a launcher or a file of options.
  for (const std::string& word : command_words(folders_.marked(flags))) {
    std::error_code no_file;
    // The resource gate's launcher is told where to keep a copy of what the step makes.
    if (!word.starts_with('-') && !word.ends_with(".device_link.o") &&
        fs::is_regular_file(graph_.path_of(folders_.unmarked(word)), no_file))
      files.push_back(folders_.unmarked(word));
  }
  return files;
}

std::optional<std::string> Fingerprints::of_new_step(const NinjaStep& step) {
  for (const auto& [name, value] : variables_of(step)) {
    // A command of the project's own can do anything to the program.
    if ((name == "PRE_LINK" || name == "POST_BUILD") && value != ":") return std::nullopt;
  }
  if (is_compile_step(step) && graph_.headers_of(step) == nullptr) return std::nullopt;
  std::string facts = command_of(step);
  for (const std::string& file : files_of(step)) {
    const std::optional<std::string>& fact = of_file(file);
    if (!fact) return std::nullopt;
    facts += *fact;
  }
  return digest(facts);
}

const std::optional<std::string>& Fingerprints::of_file(const std::string& name) {
  const auto [known, is_new] = files_.try_emplace(name);
  if (is_new) known->second = of_new_file(name);
  return known->second;
}

std::optional<std::string> Fingerprints::of_new_file(const std::string& name) const {
  const fs::path file = graph_.path_of(name);
  const std::string place = folders_.marked(file);
  // Objects and libraries hold their folder's name, so they are known by their own steps.
  const NinjaStep* step = graph_.step_for(file);
  const bool is_built = step != nullptr && (is_compile_step(*step) || is_link_step(*step));
  // A file outside both builds is one and the same for them. The build context only names the commit.
  std::error_code unreadable;
  if (is_built || !has_mark(place) || place == "<build>/kernelgate/build_context.cpp" ||
      !fs::is_regular_file(file, unreadable))
    return digest(place);
  if (fs::file_size(file) > kLargestFileBytes) return std::nullopt;
  const std::string content = read_file(file);
  // The compiler does not report a header that it only looks for.
  const auto is_named = [&](const std::string& header) { return content.find(header) != std::string::npos; };
  if (content.find("__has_include") != std::string::npos && std::ranges::any_of(one_sided_, is_named))
    return std::nullopt;
  return embeds_a_file(content) ? std::nullopt
                                : std::optional{digest(place + '\n' + folders_.marked(content))};
}

std::set<std::string> one_sided_names(const std::vector<fs::path>& sources, const Folders& one,
                                      const Folders& other) {
  std::set<std::string> names;
  for (const fs::path& source : sources) {
    if (!fs::exists(one.repository() / source) || !fs::exists(other.repository() / source))
      names.insert(source.filename());
  }
  return names;
}

std::vector<std::string> command_words(const std::string& line) {
  std::vector<std::string> words;
  boost::split(words, line, boost::is_any_of(" ,=@\"'"), boost::token_compress_on);
  for (std::string& word : words) {
    if (word.starts_with("-T<")) word.erase(0, 2);  // a linker script
  }
  return words;
}

}  // namespace kg::gate
