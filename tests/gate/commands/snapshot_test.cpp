// What a verdict with every kind of row looks like in each report. After a deliberate change, run this with
// KERNELGATE_WRITE_SNAPSHOTS=1 and review the diff.
#include "gate/support.hpp"

namespace {

using namespace support;

class Snapshots : public CommandTest {};

TEST_F(Snapshots, EveryReportReadsAsPinned) {
  ASSERT_THAT(
      shell("cp $DATA/snapshots/baseline.json $DATA/snapshots/run.json $DATA/snapshots/policy.json . && "
            "kernelgate compare --baseline baseline.json run.json --policy policy.json --json verdict.json "
            "--markdown report.md --junit junit.xml --annotations annotations.txt > terminal.txt"),
      exits(1));
  for (const char* report : {"terminal.txt", "report.md", "junit.xml", "verdict.json", "annotations.txt"}) {
    const fs::path pinned = data_path("snapshots") / report;
    if (!kg::gate::setting("KERNELGATE_WRITE_SNAPSHOTS").empty()) kg::gate::write_file(pinned, read(report));
    EXPECT_EQ(read(report), kg::gate::read_file(pinned)) << report;
  }
}

}  // namespace
