#include "gate/support.hpp"

namespace {

class Rehearsal : public support::CommandTest, public testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(, Rehearsal,
                         testing::Values("a_slowdown", "an_accepted_slowdown", "a_self_approved_baseline",
                                         "an_expired_waiver", "a_driver_change", "a_dead_runner",
                                         "a_fork_and_its_comment", "a_guarded_runner",
                                         "a_checkout_of_another_user"),
                         [](const auto& story) { return story.param; });

TEST_P(Rehearsal, Plays) {
  EXPECT_THAT(shell(std::string{R"("$SOURCE/tests/gate/rehearsal/play.sh" )"} + GetParam()),
              support::exits(0, "played to its end"));
}

}  // namespace
