// Puts a reason's facts into its sentence.
#include <fmt/args.h>
#include <fmt/format.h>

#include "model/counts.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "report/sentences.hpp"

namespace kg::gate::report {
namespace {

struct Shown {
  auto operator()(const auto& plain) const { return plain; }
  auto operator()(const Percent& share) const { return format_percent(share.fraction); }
  auto operator()(const Factor& factor) const { return format_change(factor.ratio); }
  auto operator()(const Duration& time) const { return format_time(time.microseconds); }
  auto operator()(const Amount& amount) const { return format_count(amount.counter, amount.value); }
  auto operator()(const Reasons& reasons) const { return describe(reasons, ", "); }
  auto operator()(const std::vector<std::string>& list) const {
    constexpr std::size_t kLongestList = 1000;
    return shortened(join(list), kLongestList);
  }
};

}  // namespace

std::string describe(const Reasons& reasons, const char* separator) {
  std::vector<std::string> sentences;
  for (const Reason& reason : reasons) {
    fmt::dynamic_format_arg_store<fmt::format_context> facts;
    for (const Fact& fact : reason.facts)
      std::visit([&](const auto& value) { facts.push_back(Shown{}(value)); }, fact);
    sentences.push_back(fmt::vformat(sentence_of(reason.why), facts));
  }
  return join(sentences, separator);
}

}  // namespace kg::gate::report
