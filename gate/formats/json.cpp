#include "formats/json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text.hpp"

namespace kg::gate {
namespace {

std::string scalar_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document, which we built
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
    if (value.is_object()) out += scalar_text(item.key()) + ": ";
    append_json(out, *item, expanded_levels - 1, inner);
  }
  if (expand) out += '\n' + indent;
  out += value.is_object() ? '}' : ']';
}

}  // namespace

Json parse_json(std::string bytes, const std::string& file, const Json::parser_callback_t& callback) {
  bytes = extract_json(to_utf8(std::move(bytes)), file);
  return within(file, [&] { return Json::parse(bytes, callback); });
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
