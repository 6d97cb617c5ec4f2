#include "store/secrets.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "formats/cmake_cache.hpp"
#include "model/text.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

bool names_a_secret(const std::string& name) {
  constexpr std::array kEndings{"TOKEN",      "SECRET",      "PASSWORD", "PASSWD",
                                "CREDENTIAL", "CREDENTIALS", "APIKEY",   "SIGNATURE"};
  const std::vector<std::string> words = lines_of(boost::to_upper_copy(name), '_');
  return std::ranges::any_of(words, [&](const std::string& word) {
    const bool is_last = &word == &words.back();
    return (is_last &&
            (word == "KEY" || word == "PAT" || word == "PASS" || word == "AUTH" || word == "SIG")) ||
           std::ranges::any_of(kEndings, [&](const char* ending) { return word.ends_with(ending); });
  });
}

// The logins of its addresses, and the values of their parameters that are named as secrets.
std::vector<std::string> secrets_in_addresses(const std::string& text) {
  std::vector<std::string> secrets;
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::string address = text.substr(at + 3, text.find_first_of(" \t\n\"'", at) - at - 3);
    if (const std::size_t end = address.find_first_of("@/"); end != std::string::npos && address[end] == '@')
      secrets.push_back(address.substr(0, end));
    if (address.find('?') == std::string::npos) continue;
    for (const std::string& parameter : lines_of(address.substr(address.find('?') + 1), '&')) {
      const std::size_t equals = parameter.find('=');
      if (equals != std::string::npos && names_a_secret(parameter.substr(0, equals)))
        secrets.push_back(parameter.substr(equals + 1));
    }
  }
  return secrets;
}

using TextVisitor = std::function<void(std::string&)>;

void visit_texts(Reasons& reasons, const TextVisitor& visit) {
  for (Reason& reason : reasons) {
    for (Fact& fact : reason.facts) {
      if (auto* text = std::get_if<std::string>(&fact)) visit(*text);
      if (auto* texts = std::get_if<std::vector<std::string>>(&fact)) std::ranges::for_each(*texts, visit);
      if (auto* inner = std::get_if<Reasons>(&fact)) visit_texts(*inner, visit);
    }
  }
}

}  // namespace

void hide_secrets(Verdict& verdict, const std::filesystem::path& build_dir) {
  std::vector<std::string> secrets;
  const auto consider = [&](const std::string& name, const std::string& value) {
    if (names_a_secret(name)) secrets.push_back(value);
    std::ranges::move(secrets_in_addresses(value), std::back_inserter(secrets));
  };
  for (const auto& [name, value] : all_settings()) consider(name, value);
  if (!build_dir.empty()) {
    for (const auto& [name, entry] : parse_cmake_cache(bytes_if_present(build_dir / "CMakeCache.txt")))
      consider(name, entry.value);
  }
  const auto for_each_text = [&](const TextVisitor& visit) {
    const auto in_item = [&](Item& item) { visit_texts(item.reasons, visit); };
    const auto in = [&](auto&... lists) { (std::ranges::for_each(lists, in_item), ...); };
    in(verdict.benchmarks, verdict.rules, verdict.budgets, verdict.tests, verdict.findings, verdict.unchecked,
       verdict.steps);
    for (Row& row : verdict.benchmarks) {
      if (row.explanation) visit(row.explanation->source);
    }
  };
  for_each_text([&](const std::string& text) { consider("", text); });
  constexpr std::size_t kShortestSecret = 8;  // a shorter value would be found in ordinary words
  std::erase_if(secrets, [](const std::string& secret) { return secret.size() < kShortestSecret; });
  std::ranges::sort(secrets, std::greater{}, &std::string::size);  // one may hold another
  secrets.erase(std::ranges::unique(secrets).begin(), secrets.end());

  const auto hide = [&](std::string& text) {
    for (const std::string& secret : secrets) boost::replace_all(text, secret, "***");
  };
  for_each_text(hide);
  for (Setup& setup : verdict.setups) {
    for (Environment* environment : {&setup.measured, &setup.baseline}) {
      for (auto& [key, value] : *environment) hide(value);
    }
  }
}

}  // namespace kg::gate
