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
                                "CREDENTIAL", "CREDENTIALS", "APIKEY"};
  const std::vector<std::string> words = lines_of(boost::to_upper_copy(name), '_');
  return std::ranges::any_of(words, [&](const std::string& word) {
    const bool is_last = &word == &words.back();
    return (is_last && (word == "KEY" || word == "PAT" || word == "PASS" || word == "AUTH")) ||
           std::ranges::any_of(kEndings, [&](const char* ending) { return word.ends_with(ending); });
  });
}

// "user:password" of "https://user:password@host/", or "".
std::string login_in(const std::string& value) {
  const std::size_t scheme = value.find("://");
  if (scheme == std::string::npos) return "";
  const std::size_t end = value.find_first_of("@/ ", scheme + 3);
  return end != std::string::npos && value[end] == '@' ? value.substr(scheme + 3, end - scheme - 3) : "";
}

}  // namespace

void hide_secrets(Verdict& verdict, const std::filesystem::path& build_dir) {
  std::vector<std::string> secrets;
  const auto consider = [&](const std::string& name, const std::string& value) {
    constexpr std::size_t kShortestSecret = 8;  // a shorter value would be found in ordinary words
    const std::string secret = names_a_secret(name) ? value : login_in(value);
    if (secret.size() >= kShortestSecret) secrets.push_back(secret);
  };
  for (const auto& [name, value] : all_settings()) consider(name, value);
  if (!build_dir.empty()) {
    for (const auto& [name, entry] : parse_cmake_cache(bytes_if_present(build_dir / "CMakeCache.txt")))
      consider(name, entry.value);
  }
  std::ranges::sort(secrets, std::greater{}, &std::string::size);  // one may hold another

  const auto hide = [&](std::string& text) {
    for (const std::string& secret : secrets) boost::replace_all(text, secret, "***");
  };
  const auto hide_in_notes = [&](auto&... lists) {
    (std::ranges::for_each(lists, [&](Item& item) { hide(item.note); }), ...);
  };
  hide_in_notes(verdict.benchmarks, verdict.rules, verdict.budgets, verdict.tests, verdict.findings,
                verdict.steps);
  for (Setup& setup : verdict.setups) {
    for (Environment* environment : {&setup.measured, &setup.baseline}) {
      for (auto& [key, value] : *environment) hide(value);
    }
  }
}

}  // namespace kg::gate
