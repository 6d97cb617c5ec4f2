#include "plan/summary.hpp"
#include "builds/ctest.hpp"
#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"

namespace kg::gate::commands {
namespace {

class SummaryCommand : public Command {
 public:
  Usage usage() override {
    return {"summary", "Merge the verdicts of a ctest run", {{build_option(build_)}}};
  }

  int run() override {
    if (!hooks_are_needed()) return 0;
    const Suite suite = read_suite(build_);
    const RunFiles files{suite};
    for (const auto& stale : {files.summary(), files.page(), files.comparison()}) discard_file(stale);
    if (const std::optional<Verdict> verdict = summarise(suite)) {
      print("\nKernelGate's summary. The full report is " + files.page().string() + "\n\n");
      // ctest has its own exit code, and would add an error of its own to any other.
      static_cast<void>(
          Outputs{.json = files.summary(), .html = files.page(), .brief = true}.publish(*verdict));
    }
    return 0;
  }

 private:
  std::string build_;
};

}  // namespace

std::unique_ptr<Command> summary_command() {
  return std::make_unique<SummaryCommand>();
}

}  // namespace kg::gate::commands
