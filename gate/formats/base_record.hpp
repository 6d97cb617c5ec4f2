// What the cache knows of one finished build. A record that cannot be read only costs that build.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace kg::gate {

// Digests of all that a build cannot follow by itself, by their names in words.
using CacheKey = std::map<std::string, std::string>;

struct BaseRecord {
  CacheKey key;
  std::string configured_for;                  // a digest of all that CMake may have read
  std::map<std::string, std::string> given;    // the inputs from the user's checkout, with their stamps
  std::set<std::string> read;                  // those of them that the build opened
  std::set<std::string> withheld;              // the inputs that it makes for itself
  std::string withheld_for;                    // a digest of the change, if that has decided which they are
  std::map<std::string, std::string> outside;  // the files elsewhere that it is built from, with their stamps
  std::set<std::string> names_after_dots;      // in its sources
  std::map<std::string, std::string> neighbours;  // what those name beside the checkout, with stamps
  std::set<std::string> options;                  // that it got from the user's build, with no known origin
};

std::string format_base_record(const BaseRecord& record);
std::optional<BaseRecord> parse_base_record(const std::string& bytes);

}  // namespace kg::gate
