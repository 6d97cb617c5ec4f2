// JSON with errors that name the file, the place and the key.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include "model/error.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>{in.get<T>()};
  }
};

namespace kg::gate {

using Json = nlohmann::json;

// The line of each key and each listed object, by its path: "/rules/0/name".
using Lines = std::map<std::string, std::size_t>;

// A file that holds one JSON object and nothing else but comments, with no key twice.
Json parse_json(std::string bytes, const std::string& file, Lines* lines = nullptr);

// Indented and sorted. Lists of plain values, and everything below `expanded_levels`, stay on one line.
std::string format_json(const Json& value, int expanded_levels);

// The library's message without its identifier.
std::string cause_of(const Json::exception& error);

// Runs `read`, and puts `place` before the message of what it throws.
template <class Read>
auto within(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw InputError{place, cause_of(error)};
  } catch (const InputError& error) {
    throw InputError{place, error.what()};
  }
}

// Null if `object` lacks the key.
const Json& member(const Json& object, std::string_view key);

template <class T>
T field(const Json& object, const char* key) {
  const auto found = object.find(std::string_view{key});
  if (found == object.end()) throw InputError{std::string{"\""} + key + "\" is missing"};
  try {
    return found->template get<T>();
  } catch (const Json::exception& error) {
    throw InputError{std::string{"\""} + key + "\"", cause_of(error)};
  }
}

template <class T>
T field(const Json& object, const char* key, T absent) {
  return member(object, key).is_null() ? std::move(absent) : field<T>(object, key);
}

// Refuses a file of another kind, or of a format newer than `newest`.
void check_format(const Json& document, const std::string& kind, int newest);

}  // namespace kg::gate
