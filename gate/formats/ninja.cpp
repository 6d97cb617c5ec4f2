#include "formats/ninja.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "model/text.hpp"

namespace kg::gate {
namespace {

// Appends what the "$" at `at` stands for, and returns the place of its last character.
std::size_t expand_dollar(std::string_view line, std::size_t at, const NinjaVariables& known,
                          std::string& text) {
  const std::size_t end = line.substr(at).starts_with("${") ? line.find('}', at) : std::string_view::npos;
  if (end == std::string_view::npos) {
    text += line.substr(at + 1, 1);
    return at + 1;
  }
  if (const auto found = known.find(std::string{line.substr(at + 2, end - at - 2)}); found != known.end())
    text += found->second;
  return end;
}

std::string expanded(std::string_view value, const NinjaVariables& known) {
  std::string text;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '$') {
      at = expand_dollar(value, at, known, text);
    } else {
      text += value[at];
    }
  }
  return text;
}

// From "OUTPUT... | OUTPUT...: RULE INPUT... | INPUT... || EARLIER...".
NinjaStep parse_step(std::string_view line, const NinjaVariables& known) {
  NinjaStep step;
  std::vector<std::string>* list = &step.outputs;
  std::string word;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const char character = at == line.size() ? ' ' : line[at];
    if (character == '$') {
      at = expand_dollar(line, at, known, word);
      continue;
    }
    if (character != ' ' && character != ':') {
      word += character;
      continue;
    }
    if (word == "||") {
      list = &step.earlier;
    } else if (list == &step.inputs && step.rule.empty()) {
      step.rule = word;
    } else if (!word.empty() && word != "|") {
      list->push_back(word);
    }
    word.clear();
    if (character == ':') list = &step.inputs;
  }
  return step;
}

}  // namespace

NinjaFile parse_ninja(const std::string& text) {
  NinjaFile file;
  NinjaVariables globals;
  NinjaVariables unused;
  NinjaVariables* block = &unused;  // that an indented line belongs to
  bool is_rule = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with("build ")) {
      block = &file.steps.emplace_back(parse_step(std::string_view{line}.substr(6), globals)).variables;
      is_rule = false;
    } else if (line.starts_with("rule ")) {
      block = &file.rules[line.substr(5)];
      is_rule = true;
    } else if (line.starts_with("pool ")) {
      block = &unused;
    } else if (const std::size_t equals = line.find(" = "); equals != std::string::npos && line[0] != '#') {
      const bool is_indented = line[0] == ' ';
      const std::string value = line.substr(equals + 3);
      (is_indented ? *block : globals)[boost::trim_copy(line.substr(0, equals))] =
          is_indented && is_rule ? value : expanded(value, globals);
    }
  }
  return file;
}

}  // namespace kg::gate
