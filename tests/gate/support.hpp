// What the tests of the gate share.
#pragma once

#include <gmock/gmock.h>

#include "baselines/record.hpp"
#include "formats/baseline.hpp"
#include "formats/policy.hpp"
#include "formats/resources.hpp"
#include "formats/result.hpp"
#include "formats/verdict.hpp"
#include "judge/decide.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/system.hpp"

namespace support {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Times = std::map<std::string, double>;

fs::path source_path(const std::string& relative);
fs::path built_path(const std::string& relative);
fs::path data_path(const std::string& relative);

inline const kg::gate::Environment kH100{
    {"gpu_name", "NVIDIA H100 80GB HBM3"}, {"driver_version", "580.1"}, {"toolkit_version", "13.0"}};

// One process with these times, in µs.
kg::gate::Run run_of(const Times& times, const kg::gate::Environment& environment = kH100);
// Five of them, 0.1% apart.
std::vector<kg::gate::Run> five_runs_of(const Times& times, const kg::gate::Environment& environment = kH100);
kg::gate::Baseline baseline_of(const Times& times);
kg::gate::Policy policy_of(const std::string& json);
kg::gate::Run read_run(const fs::path& file);
// Of result files, on 2030-01-15.
kg::gate::Verdict judged(const std::optional<kg::gate::Baseline>& baseline,
                         const std::vector<kg::gate::Run>& runs, const std::string& policy = "{}");
// The evidence behind that.
kg::gate::Evidence files_of(const std::optional<kg::gate::Baseline>& baseline,
                            const std::vector<kg::gate::Run>& runs);
// Decided and explained.
kg::gate::Verdict verdict_on(const kg::gate::Evidence& evidence, const std::string& policy = "{}");
const kg::gate::Row& row_named(const kg::gate::Verdict& verdict, const std::string& name);
std::string text_of(const kg::gate::Verdict& verdict);
std::string note_of(const kg::gate::Item& item);
std::string next_step_of(const kg::gate::Verdict& verdict);

// Google Benchmark's JSON for these times.
std::string result_json(const Times& times);

// Matches a function that throws InputError with these words.
inline auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<kg::gate::InputError>(HasSubstr(words));
}

// Matches an Exit.
testing::Matcher<const kg::gate::Exit&> exits(int code, const std::string& words = "");

// A test with a folder of its own, in which it runs kernelgate on a fake machine.
class CommandTest : public testing::Test {
 protected:
  CommandTest();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  // Returns its path. NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const { return kg::gate::read_file(path(name)); }
  // A command line for sh, run in the folder with kernelgate and the fakes on PATH.
  [[nodiscard]] kg::gate::Exit shell(const std::string& line) const;
  // See fakes/driver.cpp. It starts as one idle H100.
  void set_machine(const std::string& json) const { write("machine.json", json); }

 private:
  kg::gate::TemporaryFolder folder_;
};

}  // namespace support

namespace kg::gate {
std::ostream& operator<<(std::ostream& out, const Exit& exit);
}
