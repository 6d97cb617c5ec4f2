#include "formats/json_tree.hpp"

#include <fmt/format.h>

namespace kg::gate {
namespace {

constexpr std::size_t kDeepestNesting = 64;
constexpr std::size_t kMostValues = 2'000'000;  // some 200 MB of tree

}  // namespace

bool JsonTree::key(std::string& name) {
  const auto [entry, is_new] = innermost().emplace(name, nullptr);
  if (!is_new && !keep_first_) throw InputError{fmt::format(R"(the key "{}" appears twice)", name)};
  slot_ = is_new ? &*entry : &passed_over_.emplace_back();
  return true;
}

bool JsonTree::end_array() {
  open_.pop_back();
  return true;
}

bool JsonTree::parse_error(std::size_t /*position*/, const std::string& /*token*/,
                           const Json::exception& error) {
  const std::string cause = cause_of(error);
  const auto says = [&](const char* words) { return cause.find(words) != std::string::npos; };
  if (says("line 1, column 1: syntax error while parsing value - unexpected end of input"))
    throw InputError{"the file is empty"};
  if (says("object key - unexpected number")) {
    throw InputError{cause.substr(0, cause.find(':')) +
                     ": a number has a decimal comma; write a point, or run the benchmark with LC_ALL=C"};
  }
  if (says("unexpected end of input") || says("missing closing quote")) {
    throw InputError{"the JSON is cut off; the program that wrote it may have crashed"};
  }
  throw InputError{cause};
}

void JsonTree::close_as(Json summary) {
  values_ = open_.back().values_before + summary.size();
  innermost() = std::move(summary);
  open_.pop_back();
}

void JsonTree::close_and_drop() {
  values_ = open_.back().values_before - 1;
  open_.pop_back();
  innermost().erase(innermost().size() - 1);
}

Json* JsonTree::add(Json value) {
  if (++values_ > kMostValues)
    throw InputError{fmt::format("it holds more than the limit of {} values", kMostValues)};
  if (!open_.empty() && innermost().is_array()) return &innermost().emplace_back(std::move(value));
  *slot_ = std::move(value);
  return slot_;
}

bool JsonTree::open(Json container) {
  if (open_.size() == kDeepestNesting)
    throw InputError{fmt::format("nested deeper than the limit of {} levels", kDeepestNesting)};
  Json* added = add(std::move(container));
  open_.push_back({added, values_});
  return true;
}

}  // namespace kg::gate
