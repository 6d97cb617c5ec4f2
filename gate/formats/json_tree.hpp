// Builds a JSON tree from the parser's events, within limits. The library's own builder keeps the last of two
// equal keys, has no limits, and takes quadratic time with a callback.
#pragma once

#include <deque>
#include <vector>

#include "formats/json.hpp"

namespace kg::gate {

class JsonTree : public nlohmann::json_sax<Json> {
 public:
  // With `keep_first`, a key that appears again is passed over. Without, it is an error.
  explicit JsonTree(bool keep_first) : keep_first_(keep_first) {}
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;
  ~JsonTree() override = default;

  Json take() { return std::move(root_); }

  // nlohmann/json's SAX interface. These throw InputError.
  bool null() override { return add(nullptr) != nullptr; }
  bool boolean(bool value) override { return add(value) != nullptr; }
  bool number_integer(Json::number_integer_t value) override { return add(value) != nullptr; }
  bool number_unsigned(Json::number_unsigned_t value) override { return add(value) != nullptr; }
  bool number_float(double value, const std::string& /*text*/) override { return add(value) != nullptr; }
  bool string(std::string& value) override { return add(value) != nullptr; }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool key(std::string& name) override;
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override;
  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) override;

 protected:
  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  // The innermost object or list that is not closed yet.
  [[nodiscard]] Json& innermost() const { return *open_.back().json; }
  // Closes it, and puts something smaller in its place.
  void close_as(Json summary);
  // Closes it, and takes it out of its list.
  void close_and_drop();

 private:
  struct Open {
    Json* json;
    std::size_t values_before;
  };
  Json* add(Json value);
  bool open(Json container);

  bool keep_first_;
  Json root_;
  std::deque<Json> passed_over_;
  std::vector<Open> open_;
  Json* slot_ = &root_;  // where the value of the last key goes
  std::size_t values_ = 0;
};

}  // namespace kg::gate
