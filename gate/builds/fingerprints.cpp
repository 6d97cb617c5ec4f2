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

std::optional<std::string> Fingerprints::of_target(const std::string& target) {
  std::set<std::string> facts;
  for (const NinjaStep* step : graph_.steps_behind(target)) {
    const auto [known, is_new] = steps_.try_emplace(step);
    if (is_new) known->second = of_step(*step);
    const std::optional<std::string>& fact = known->second;
    if (!fact) return std::nullopt;
    facts.insert(*fact);
  }
  return facts.empty() ? std::nullopt : std::optional{digest(join({facts.begin(), facts.end()}))};
}

std::optional<std::string> Fingerprints::of_step(const NinjaStep& step) {
  std::string facts = folders_.marked(graph_.command_of(step));
  const std::string command = facts;
  std::string flags = facts;
  for (const auto& [name, value] : step.variables) {
    // CMake writes other unused variables on its first run than on later ones.
    if (command.find('$' + name) == std::string::npos && command.find("${" + name) == std::string::npos)
      continue;
    // A command of the project's own can do anything to the program.
    if ((name == "PRE_LINK" || name == "POST_BUILD") && value != ":") return std::nullopt;
    facts.append("\n").append(name).append("=").append(without_quotes_around_folders(folders_.marked(value)));
    if (may_name_inputs(name)) flags += ' ' + folders_.marked(value);
  }
  facts = without_quotes_around_folders(facts);

  std::vector<std::string> inputs = step.inputs;
  // Such as a linker script, a launcher or a file of options.
  for (const std::string& word : command_words(flags)) {
    std::error_code no_file;
    // The resource gate's launcher is told where to keep a copy of what the step makes.
    if (!word.starts_with('-') && !word.ends_with(".device_link.o") &&
        fs::is_regular_file(graph_.path_of(folders_.unmarked(word)), no_file))
      inputs.push_back(folders_.unmarked(word));
  }
  const std::vector<const std::string*>* headers = graph_.headers_of(step);
  if (headers == nullptr && is_compile_step(step)) return std::nullopt;
  std::vector<const std::string*> files = headers == nullptr ? std::vector<const std::string*>{} : *headers;
  for (const std::string& input : inputs) files.push_back(&input);
  for (const std::string* file : files) {
    const std::optional<std::string>& fact = of_file(*file);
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

std::vector<std::string> command_words(const std::string& line) {
  std::vector<std::string> words;
  boost::split(words, line, boost::is_any_of(" ,=@\"'"), boost::token_compress_on);
  for (std::string& word : words) {
    if (word.starts_with("-T<")) word.erase(0, 2);  // a linker script
  }
  return words;
}

}  // namespace kg::gate
