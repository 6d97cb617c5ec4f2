#include "formats/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include "formats/encoding.hpp"
#include "formats/json_tree.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

// The parser keeps no positions, but the stream does.
class Document final : public JsonTree {
 public:
  Document(std::istringstream& text, Lines* lines) : JsonTree(false), text_(text), lines_(lines) {}

  bool key(std::string& name) override {
    note(name);
    return JsonTree::key(name);
  }

  bool start_object(std::size_t size) override {
    if (depth() != 0 && innermost().is_array()) note(std::to_string(innermost().size()));
    return JsonTree::start_object(size);
  }

  std::size_t line() {
    const std::string_view read = text_.view().substr(0, static_cast<std::size_t>(text_.tellg()));
    line_ += static_cast<std::size_t>(std::ranges::count(read.substr(counted_), '\n'));
    counted_ = read.size();
    return line_;
  }

 private:
  void note(const std::string& step) {
    if (lines_ == nullptr || depth() > 3) return;
    path_.resize(depth());
    path_.back() = step;
    lines_->emplace('/' + join(path_, "/"), line());
  }

  std::istringstream& text_;
  Lines* lines_;
  std::vector<std::string> path_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
};

// Most texts are ours and need no escaping. The library's writer is slow to set up for each value.
bool needs_no_escape(const std::string& text) {
  return std::ranges::all_of(
      text, [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; });
}

std::string scalar_text(const Json& value) {
  if (value.is_string() && needs_no_escape(value.get_ref<const std::string&>()))
    return '"' + value.get<std::string>() + '"';
  if (value.is_boolean()) return value == true ? "true" : "false";
  return value.is_null() ? "null" : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string key_text(const std::string& key) {
  return needs_no_escape(key) ? '"' + key + '"' : scalar_text(key);
}

void append_json(std::string& out, const Json& value, int expanded_levels, const std::string& indent) {
  if (value.is_primitive()) {
    out += scalar_text(value);
    return;
  }
  const bool plain_list = value.is_array() && std::ranges::all_of(value, &Json::is_primitive);
  const bool expand = expanded_levels > 0 && !value.empty() && !plain_list;
  const std::string inner = indent + "  ";
  out += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) out += expand ? "," : ", ";
    if (expand) out += '\n' + inner;
    if (value.is_object()) out += key_text(item.key()) + ": ";
    append_json(out, *item, expanded_levels - 1, inner);
  }
  if (expand) out += '\n' + indent;
  out += value.is_object() ? '}' : ']';
}

}  // namespace

Json parse_json(std::string bytes, const std::string& file, Lines* lines) {
  bytes = within(file, [&] { return mend_json(to_utf8(std::move(bytes))); });
  std::istringstream text{std::move(bytes)};
  Document document{text, lines};
  try {
    Json::sax_parse(text, &document, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  } catch (const InputError& error) {
    const bool names_a_key = std::string_view{error.what()}.starts_with("the key");
    throw InputError{names_a_key ? fmt::format("{}:{}", file, document.line()) : file, error.what()};
  }
  Json json = document.take();
  if (!json.is_object()) throw InputError{file, "it holds no JSON object"};
  return json;
}

std::string format_json(const Json& value, int expanded_levels) {
  std::string text;
  append_json(text, value, expanded_levels, "");
  return text + '\n';
}

std::string cause_of(const Json::exception& error) {
  constexpr std::size_t kLongestCause = 300;  // it quotes the token, which can be most of the file
  const std::string_view message = error.what();
  return std::string{message.substr(message.find("] ") + 2, kLongestCause)};
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

void check_format(const Json& document, const std::string& kind, int newest) {
  const Json& format = member(document, "format");
  if (format.is_number_integer() && format > newest) {
    throw InputError{fmt::format(
        "it has format {}, and this kernelgate reads {} files up to format {}; upgrade kernelgate",
        format.dump(), kind, newest)};
  }
  if (member(document, "kind") != kind) {
    throw InputError{fmt::format(R"(not a KernelGate {0} file: it lacks "kind": "{0}")", kind)};
  }
  if (!format.is_number_integer() || format < 1) {
    throw InputError{R"("format" must be a version number, from 1)"};
  }
}

}  // namespace kg::gate
