#include "race/delayed_run.hpp"

#include <thread>

#include "formats/activity.hpp"
#include "model/tool_output.hpp"
#include "model/trace_log.hpp"
#include "support/progress.hpp"

namespace kg::gate {
namespace {

Command with_the_library(Command command, const RaceTools& tools, const DelayedRun::Setup& setup,
                         const std::filesystem::path& folder) {
  if (!setup.treatment && !setup.is_a_survey) return command;
  command.environment[kInjectionVariable] = tools.library;
  command.environment[kSanitizerLibraryVariable] = tools.sanitizer;
  command.environment[kPatchVariable] = std::filesystem::absolute(tools.patch);
  command.environment[kRaceFolderVariable] = std::filesystem::absolute(folder);
  if (setup.patches_all) command.environment[kPatchAllVariable] = "1";
  if (const Treatment& schedule = setup.treatment) {
    write_file(folder / kScheduleFile,
               {reinterpret_cast<const char*>(schedule->data()), schedule->size() * sizeof(ScheduledDelay)});
  }
  return command;
}

// What the test printed, if CTest ran only that.
std::string without_ctests_words(const std::string& output) {
  const std::size_t start = output.find('\n', output.find("\n1/1 Test ") + 1);
  const std::size_t end = output.rfind("\n0% tests passed");
  if (output.find("\n1/1 Test ") == std::string::npos || end == std::string::npos || start >= end)
    return output;
  const std::string own = output.substr(start, end - start);
  return own.find_first_not_of(" \n") == std::string::npos ? output : own;
}

}  // namespace

std::string DelayedExit::describe_failure() const {
  const std::string lines = lines_that_matter(without_ctests_words(exit.output));
  return exit.code && !lines.empty() ? lines : "It " + exit.status + (lines.empty() ? "." : ":\n" + lines);
}

DelayedRun::DelayedRun(const Command& test, const RaceTools& tools, const Setup& setup)
    : child_(with_the_library(test, tools, setup, folder_->path())) {}

DelayedExit DelayedRun::finish() {
  DelayedExit done{.exit = child_.wait(), .folder = folder_};
  for (const std::filesystem::path& file : files_in(folder_->path())) {
    if (file.extension() == kActivityExtension) add_process(done.activity, read_file(file));
  }
  for (Target& target : done.activity.targets) {
    if (!target.cubin.empty()) target.cubin = folder_->path() / target.cubin;
    if (!std::filesystem::exists(target.cubin)) target.cubin.clear();
  }
  return done;
}

void pause_briefly() {
  refresh_progress();
  std::this_thread::sleep_for(std::chrono::milliseconds{5});
}

}  // namespace kg::gate
