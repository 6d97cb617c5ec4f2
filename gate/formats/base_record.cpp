#include "formats/base_record.hpp"

#include "formats/json.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BaseRecord, key, configured_for, given, read, withheld, withheld_for,
                                   outside, names_after_dots, neighbours, options)

// CBOR, because a file's name need not be UTF-8.
std::string format_base_record(const BaseRecord& record) {
  std::string bytes;
  Json::to_cbor({{"format", 1}, {"record", record}}, bytes);
  return bytes;
}

std::optional<BaseRecord> parse_base_record(const std::string& bytes) {
  try {
    const Json document = Json::from_cbor(bytes);
    return document.at("format") == 1 ? std::optional{document.at("record").get<BaseRecord>()} : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace kg::gate
