#include "measure/cards/spread.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/ctest.hpp"
#include "measure/cards/cards.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace kg::gate {

std::size_t spread_over_cards(const Suite& suite, const std::set<std::string>& idle,
                              const std::vector<ListedTest>& tests) {
  if (suite.gpu == "none" || suite.programs.size() < idle.size() + 2) return 1;
  std::size_t cards = 0;
  try {
    cards = find_cards(suite, Purpose::timing).size();
  } catch (const Stop&) {
    return 1;  // the tests will tell of that
  }
  // A run has one specification of resources, and the project's comes first.
  if (cards == 1 || std::ranges::any_of(tests, &ListedTest::has_resource_groups)) return 1;

  const std::filesystem::path folder = RunFiles{suite}.spread();
  std::vector<std::string> ids;
  ids.reserve(cards);
  for (std::size_t id = 0; id < cards; ++id) ids.push_back(fmt::format(R"({{"id": "{}"}})", id));
  write_file(
      folder / "resources.json",
      fmt::format(R"({{"version": {{"major": 1, "minor": 0}}, "local": [{{"kernelgate_gpus": [{}]}}]}})",
                  join(ids)));
  for (const Program& program : suite.programs) {
    if (program.gpus > cards) continue;
    write_file(
        folder / (program.name + ".cmake"),
        fmt::format("set(CTEST_RESOURCE_SPEC_FILE {})\nset_tests_properties({} PROPERTIES RUN_SERIAL OFF "
                    "RESOURCE_GROUPS {},kernelgate_gpus:1)\n",
                    cmake_argument(folder / "resources.json"), cmake_argument(program.test_name()),
                    program.gpus));
  }
  return cards;
}

bool is_spread() {
  return !setting("CTEST_RESOURCE_GROUP_0_KERNELGATE_GPUS").empty();
}

std::vector<Card> allotted_cards(const std::vector<Card>& cards) {
  std::vector<Card> allotted;
  for (;;) {
    // Such as "id:1,slots:1".
    const std::string group =
        setting(fmt::format("CTEST_RESOURCE_GROUP_{}_KERNELGATE_GPUS", allotted.size()).c_str());
    if (group.empty()) return allotted;
    const std::size_t id = std::stoul(group.substr(group.find(':') + 1));
    if (id >= cards.size()) {
      throw Stop{Effect::undecided, fmt::format("This test was given card {}, which it does not see.", id),
                 "Set CUDA_VISIBLE_DEVICES for the whole run, and not for one test."};
    }
    allotted.push_back(cards[id]);
  }
}

}  // namespace kg::gate
