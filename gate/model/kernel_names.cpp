#include "model/kernel_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "model/run.hpp"
#include "model/text.hpp"

namespace kg::gate {
namespace {

constexpr std::size_t kReadableBytes = 60;

bool is_in_a_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string without_namespaces(const std::string& name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name.compare(i, 2, "::") != 0 || plain.empty() || !is_in_a_word(plain.back())) {
      plain += name[i];
      continue;
    }
    while (!plain.empty() && is_in_a_word(plain.back())) plain.pop_back();
    ++i;
  }
  return plain;
}

// The words from where it first differs from each of the others to where it last does.
std::string own_part(const std::string& name, const std::vector<std::string>& namesakes) {
  std::size_t first = name.size();
  std::size_t end = 0;
  for (const std::string& other : namesakes) {
    if (other == name) continue;
    const auto head = std::ranges::mismatch(name, other).in1 - name.begin();
    const auto tail = std::ranges::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend()).in1;
    first = std::min(first, static_cast<std::size_t>(head));
    end = std::max({end, first, static_cast<std::size_t>(name.rend() - tail)});
  }
  if (end == 0) return "";
  while (first > 0 && is_in_a_word(name[first - 1])) --first;
  while (end < name.size() && is_in_a_word(name[end])) ++end;
  return name.substr(first, end - first);
}

std::string shorten(const std::string& name, const std::vector<std::string>& namesakes) {
  if (name.size() <= kReadableBytes) return name;
  const std::string stem = shortened(template_name(name), 2 * kReadableBytes);
  const std::string own = own_part(name, namesakes);
  return own.empty() ? stem : stem + "<… " + shortened(own, kReadableBytes) + " …>";
}

}  // namespace

std::string template_name(const std::string& name) {
  return name.substr(0, name.find('<', 1));
}

std::map<std::string, std::string> short_names(const std::set<std::string>& names) {
  std::map<std::string, std::string> shown;
  std::map<std::string, std::vector<std::string>> by_template;
  for (const std::string& name : names) {
    const std::string& plain = shown[name] = without_namespaces(name);
    by_template[template_name(plain)].push_back(plain);
  }
  std::map<std::string, std::size_t> counts;
  for (auto& [name, plain] : shown) {
    const std::vector<std::string>& namesakes = by_template.at(template_name(plain));
    const bool needs_its_namespace = std::ranges::count(namesakes, plain) > 1;
    plain = needs_its_namespace ? shortened(name, 2 * kReadableBytes) : shorten(plain, namesakes);
    plain = numbered(plain, ++counts[plain]);
  }
  return shown;
}

}  // namespace kg::gate
