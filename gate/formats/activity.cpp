#include "formats/activity.hpp"

#include <algorithm>
#include <sstream>

#include "model/text.hpp"

namespace kg::gate {

void add_process(Activity& activity, const std::string& account) {
  std::map<std::uint64_t, std::size_t> places;
  for (const Target& known : activity.targets) places.emplace(known.key, places.size());
  Target* target = nullptr;
  for (const std::string& line : lines_of(account)) {
    std::istringstream words{line};
    std::string kind;
    std::uint64_t number = 0;
    words >> kind >> number;
    const std::string rest = line.substr(line.find(' ') + 1);
    if (kind == "problem") activity.problems.insert(rest);
    if (kind == "refusal") activity.refusals.insert(rest);
    if (kind == "unpatched") activity.unpatched.insert(rest);
    if (kind == "copy-node") activity.has_copies_in_a_graph = true;
    if (kind == "callee" && target != nullptr) words >> target->callees[static_cast<std::uint32_t>(number)];
    if (kind == "delays") activity.delays += number;
    if (kind == "streams") activity.streams = std::max<std::size_t>(activity.streams, number);
    if (int site = 0; kind == "site" && target != nullptr && words >> site)
      target->sites[static_cast<std::uint32_t>(number)] = static_cast<SiteKind>(site);
    if (kind != "kernel" && kind != "call") continue;
    Target read{.key = number, .is_a_call = kind == "call"};
    words >> read.uses >> read.cubin >> read.name;
    if (read.cubin == "-") read.cubin.clear();
    const auto [place, is_new] = places.emplace(number, places.size());
    if (is_new) activity.targets.push_back(read);
    target = &activity.targets[place->second];
    target->uses = std::max(target->uses, read.uses);
  }
}

}  // namespace kg::gate
