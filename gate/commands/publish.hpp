// From a verdict to the report files, the terminal and the exit code.
#pragma once

#include "commands/command.hpp"
#include "model/suite.hpp"
#include "model/verdict.hpp"
#include "plan/interim.hpp"
#include "report/report.hpp"

namespace kg::gate::commands {

// CTest shows a test that ends with it as skipped.
inline constexpr int kSkipExitCode = 77;

// The verdict of `work`, or one that says why it stopped.
Verdict verdict_of(const std::function<Verdict()>& work);

// On standard output, with nothing that a CI system could take for a command.
void print(const std::string& text);
void print(const Verdict& verdict, report::Extent extent = report::Extent::everything,
           const std::string& page = "");

// Throws InputError if one of `outputs` is another of them, one of `inputs`, or any baseline.
void protect_from_overwriting(const std::vector<std::string>& outputs, std::vector<std::string> inputs);

struct Outputs {
  std::string json;
  std::string markdown;
  std::string junit;
  std::string html;
  std::string annotations;
  report::Extent extent = report::Extent::everything;  // of the terminal
  std::string page;                                    // where the terminal says that the whole report is
  Verdict so_far;

  std::vector<Option> options();

  // Removes the files of an earlier run, so that a kill cannot leave them standing, then does the work and
  // publishes its verdict, or what it has found so far if it is cancelled. Throws InputError if a report
  // would overwrite one of `inputs`, or any baseline.
  [[nodiscard]] int deliver(const std::function<Verdict()>& work,
                            const std::vector<std::string>& inputs = {});
  // Writes reports that stand if the process is killed.
  void leave(Verdict found);
  // Writes the files and prints it. Returns the exit code.
  [[nodiscard]] int publish(const Verdict& verdict) const;
};

// What the commands that judge a build share.
struct SuiteJob {
  using Work = std::function<Verdict(const Suite&)>;

  std::string build;
  std::string test_name;  // if CTest runs it
  Outputs outputs;

  std::vector<Option> options();
  // Under CTest, it also leaves the verdict for the summary.
  [[nodiscard]] Verdict judge(const Work& work);
  [[nodiscard]] int deliver(const Work& work);
  // For that work, to tell what it has found so far.
  [[nodiscard]] Interim interim();

  Interim save_interim;
};

}  // namespace kg::gate::commands
