#include "formats/comparison.hpp"

#include "formats/changed_kernel.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, commit, base_build, cache_name, unchanged_programs,
                                   unchanged_by_reads, unchanged_tests, same_tests, edited_programs,
                                   suite_size, is_blocked, owner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Isolation, changed, base, derived, sources)

std::string format_comparison(const Comparison& comparison) {
  Json document = comparison;
  document["changed"] = comparison.changed;
  document["needs_a_card"] = comparison.needs_a_card;
  document["format"] = 1;
  document["kind"] = "comparison";
  return format_json(document, 1);
}

Comparison parse_comparison(std::string bytes, const std::string& file) {
  const Json document = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format(document, "comparison", 1);
    auto comparison = document.get<Comparison>();
    comparison.changed = field<ChangedKernels>(document, "changed", {});
    comparison.needs_a_card = field<bool>(document, "needs_a_card", true);
    return comparison;
  });
}

// CBOR, because a file's name need not be UTF-8.
std::string format_isolation(const Isolation& isolation) {
  std::string bytes;
  Json::to_cbor(isolation, bytes);
  return bytes;
}

Isolation parse_isolation(const std::string& bytes, const std::string& file) {
  return within(file, [&] { return Json::from_cbor(bytes).get<Isolation>(); });
}

}  // namespace kg::gate
