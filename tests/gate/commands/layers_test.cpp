// The layout in docs/development.md.
#include <fmt/format.h>

#include "gate/support.hpp"

namespace {

using namespace kg::gate;
using namespace support;

class Layers : public CommandTest {};

TEST_F(Layers, UseOnlyWhatLiesBelowThem) {
  const std::map<std::string, std::string> may_use{
      {"model", "model"},
      {"support", "support|model"},
      {"formats", "formats|report|model"},
      {"stats", "stats|model"},
      {"judge", "judge|stats|model"},
      {"trace", "trace|model"},
      {"report", "report|model"},
      {"store", "store|formats|support|model"},
      {"builds", "builds|judge|machine|store|formats|support|model"},
      {"measure", "measure|builds|judge|stats|machine|store|formats|support|model"}};
  for (const auto& [layer, below] : may_use) {
    EXPECT_THAT(shell(fmt::format(R"(cd $SOURCE/gate && grep -r '^#include ".*/' {} | grep -v -E '"({})/')",
                                  layer, below))
                    .output,
                "")
        << layer;
  }
}

TEST_F(Layers, TheJudgeLinksNoFileClockOrEnvironment) {
  const auto calls = [&](const std::string& layer) {
    return shell("nm -uC $BUILD/gate/libkernelgate_" + layer +
                 ".a | grep -E 'filesystem|fstream|::now\\(| (f?open|stat|getenv|time|clock_gettime)(64)?$'");
  };
  EXPECT_THAT(calls("judge").output, "");
  EXPECT_THAT(calls("support"), exits(0, "getenv"));
}

}  // namespace
