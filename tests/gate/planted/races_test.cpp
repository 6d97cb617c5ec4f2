// kernelgate race on the planted races.
#include <kernelgate/test.hpp>

#include "support/process.hpp"
#include "support/system.hpp"

namespace planted {
namespace {

kg::gate::Exit race_on(const std::vector<std::string>& test) {
  const std::filesystem::path folder = kg::gate::own_program().parent_path();
  kg::gate::Command command{.arguments = {folder / "kernelgate", "race", "--", folder / test.front()},
                            .limit = std::chrono::minutes{5}};
  command.arguments.insert(command.arguments.end(), test.begin() + 1, test.end());
  return kg::gate::execute(command);
}

// What the report must say. The source line that loses each race has a comment, which the report quotes.
using PlantedRace = std::pair<std::string, std::string>;
using RacesAlone = testing::TestWithParam<PlantedRace>;

INSTANTIATE_TEST_SUITE_P(
    , RacesAlone,
    testing::Values(PlantedRace{"tile", "race: tile"}, PlantedRace{"signal", "race: signal"},
                    PlantedRace{"global", "race: global"}, PlantedRace{"lanes", "race: lanes"},
                    PlantedRace{"flag", "race: flag"}, PlantedRace{"callee", "race: callee"},
                    PlantedRace{"copy", "cuMemcpy"}, PlantedRace{"streams", "produce"},
                    PlantedRace{"graph", "produce"}),
    [](const auto& race) { return race.param.first; });

TEST_P(RacesAlone, AreProvokedAndPlaced) {
  const kg::gate::Exit exit = race_on({"planted_races", GetParam().first, "broken"});
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.output, testing::AllOf(testing::HasSubstr("It passes without delays"),
                                          testing::HasSubstr(GetParam().second)));
}

TEST(TwinsOfRacesAlone, PassUnderDelays) {
  const kg::gate::Exit exit = race_on({"planted_races", "all", "correct"});
  EXPECT_EQ(exit.code, 0);
  EXPECT_THAT(exit.output, testing::AllOf(testing::HasSubstr("passed under delays"),
                                          testing::HasSubstr("count_under_a_lock")));
}

}  // namespace
}  // namespace planted
