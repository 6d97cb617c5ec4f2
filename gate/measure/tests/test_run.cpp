#include "measure/tests/test_run.hpp"

#include <fmt/format.h>

#include "formats/googletest.hpp"
#include "model/comparison.hpp"
#include "store/toolkit.hpp"
#include "store/verdicts.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

constexpr const char* kReport = "report.json";
constexpr const char* kUnchecked = "unchecked";

Command command_for(const TestRequest& request, const LockedCards& cards,
                    const std::filesystem::path& folder) {
  Command command{.arguments = request.command,
                  .environment = variables_for_a_test(cards),
                  .limit = std::chrono::duration<double>{request.timeout_s}};
  if (request.command.empty()) {
    command.arguments = {request.program, "--gtest_filter=" + request.filter,
                         "--gtest_output=json:" + (folder / kReport).string()};
  }
  command.environment.insert(request.variables.begin(), request.variables.end());
  command.environment[kUncheckedFileVariable] = folder / kUnchecked;
  if (request.tool.empty()) return command;
  if (request.sanitizer.empty()) {
    throw Stop{Effect::undecided, "compute-sanitizer was not found.",
               "Install it with the CUDA Toolkit, and put it on PATH."};
  }
  // The tests check API errors themselves, and provoke some. A case may be disabled, or use no CUDA.
  command.arguments.insert(command.arguments.begin(),
                           {request.sanitizer, "--tool", request.tool, "--error-exitcode",
                            std::to_string(kSanitizerFoundErrors), "--report-api-errors", "no",
                            "--require-cuda-init", "no", "--print-limit", "10", "--strip-paths", "no"});
  // Otherwise a write past one allocation can land in the next, unseen.
  if (request.tool == "memcheck")
    command.arguments.insert(command.arguments.begin() + 3, {"--padding", "4096"});
  // Guard bands and poison would hide what the tools look for.
  command.environment["KERNELGATE_SANITIZER"] = request.tool;
  return command;
}

}  // namespace

Variables variables_for_a_test(const LockedCards& cards) {
  Variables variables = cards.variables();
  // A test may run a gate of its own, which is no part of this run.
  variables.insert({{kBaseVariable, ""}, {kDriver, ""}, {kProgressFileVariable, ""}, {kNestedRun, ""}});
  return variables;
}

std::vector<std::string> list_cases(const std::string& program) {
  // The JSON list keeps names whole, whatever they hold and whatever else the program prints.
  const TemporaryFolder folder;
  const std::string list = folder.path() / "list.json";
  const Exit exit = execute(
      {.arguments = {program, "--gtest_list_tests", "--gtest_filter=*", "--gtest_output=json:" + list}});
  if (!exit.ok()) throw InputError{program, exit.describe()};
  return parse_test_names(read_file(list), list);
}

std::string find_sanitizer(const Suite& suite) {
  return find_in_the_toolkit(suite, "compute-sanitizer");
}

std::string cases_for(const std::string& tool) {
  // The other tools do not support dynamic parallelism, and misjudge barriers in a conditional node's body.
  if (tool == "memcheck") return "-*Nightly*";
  // It does not see what TMA writes, and calls that memory uninitialised.
  if (tool == "initcheck") return "-*Nightly*:*MemcheckOnly*:*NoInitcheck*";
  return "-*Nightly*:*MemcheckOnly*";
}

TestRun::TestRun(const TestRequest& request, const LockedCards& cards)
    : tool_(request.tool),
      attempt_(request.attempt),
      is_googletest_(request.command.empty()),
      child_(command_for(request, cards, folder_.path())) {}

TestProcess TestRun::finish() {
  const Exit exit = child_.wait();
  if (folder_.is_full()) {
    throw Stop{Effect::undecided,
               fmt::format("The temporary folder {} is full, so the test could not write its results.",
                           folder_.path().parent_path().string()),
               "Make room there, or set TMPDIR to another folder."};
  }
  const std::filesystem::path report = folder_.path() / kReport;
  const std::string bytes = bytes_if_present(report);
  return {exit.code,
          exit.describe(),
          exit.output,
          bytes.empty() ? TestCases{} : parse_test_cases(bytes, report),
          tool_,
          exit.timed_out,
          attempt_,
          is_googletest_,
          lines_of(bytes_if_present(folder_.path() / kUnchecked)),
          bytes};
}

}  // namespace kg::gate
