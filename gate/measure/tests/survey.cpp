#include "measure/tests/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "builds/cache.hpp"
#include "builds/environment.hpp"
#include "builds/local_files.hpp"
#include "builds/python_environment.hpp"
#include "builds/reads.hpp"
#include "formats/survey.hpp"
#include "measure/sources/pytest.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/system.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

Survey run_pytest(const Program& program, const Placement& placement, const Folders& checkout) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "survey.json";
  const Exit exit = execute(placed(
      program, placement, pytest::survey_command(program, checkout.repository(), file, folder.path())));
  if (exit.code == 127 && exit.output.starts_with("cannot start "))
    return {.problem = program.command.front() + " was not found"};
  if (!exit.ok() || !fs::exists(file))
    throw failure_of(program, "did not finish its tests. It " + exit.describe());
  Survey survey = parse_survey(read_file(file), file);
  survey.ending =
      Exit{.status = fmt::format("exited with code {}", survey.exit_code), .output = exit.output}.describe();
  return survey;
}

// All that can make a run of one commit another, apart from the files that it opens.
std::string key_for(const Program& program, const Placement& placement) {
  // A CI service sets these anew for each job.
  std::string all = environment_digest({"GITHUB_*", "RUNNER_*", "ACTION*", "CI_*", "GITLAB_*", "SSH_*",
                                        "TMPDIR", "INVOCATION_ID", "JOURNAL_STREAM", "HOSTNAME"});
  all += join(program.command, "\n") + stamp_of(own_program()) + describe_python(program);
  for (const char* key : {"gpu_name", "driver_version"}) all += value_of(placement.environment, key);
  return digest(all);
}

std::optional<Survey> kept_survey(const fs::path& file, const std::string& key) {
  try {
    Survey survey = parse_survey(read_file(file), file);
    const auto is_the_same = [](const auto& stamp) { return stamp_of(stamp.first) == stamp.second; };
    if (survey.key == key && std::ranges::all_of(survey.stamps, is_the_same)) return survey;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is taken again
  }
  return std::nullopt;
}

// pytest-benchmark and others ask git whether the checkout has edits. To tell, git opens every file that is
// no older than its index, and all would count as read.
void settle_index(const fs::path& checkout) {
  try_git(checkout, {"update-index", "-q", "--refresh"});
  std::error_code absent;
  fs::last_write_time(checkout / try_git(checkout, {"rev-parse", "--git-path", "index"}),
                      fs::file_time_type::clock::now() + std::chrono::seconds{2}, absent);
}

// A compiled file among the sources that the base has not built, but was given, as an editable install leaves
// one. "" if the run used none.
std::string borrowed_module(const Reads& reads, const Folders& base) {
  const auto is_a_source = [](const fs::path& file) {
    return file.extension() == ".py" && !is_untouched_copy(file);
  };
  for (const fs::path file : reads.opened) {
    if (base.holds(file) && is_untouched_copy(file) && is_compiled(file) &&
        std::ranges::any_of(fs::directory_iterator{file.parent_path()}, is_a_source))
      return file.lexically_relative(base.repository());
  }
  return "";
}

Survey survey_of_a_base(const Program& program, const Placement& placement, const Suite& suite,
                        const Suite& own) {
  const fs::path file = python_folder(suite, program.name) / "survey.json";
  const bool is_kept = is_within(suite.build_dir, cache_root());
  const std::string key = is_kept ? key_for(program, placement) : "";
  const std::optional<Survey> kept = is_kept ? kept_survey(file, key) : std::nullopt;
  if (kept && !placement.guard.forbids_any(kept->reads.opened)) return *kept;
  progress(program.name + ": running the base's tests");
  if (is_kept) settle_index(Folders{suite}.repository());
  const Folders checkout{own};
  Survey survey;
  const auto run = [&] {
    placement.guard.run_alone(false, [&] {
      pytest::clear_caches(program, suite);
      ReadWatch watch{{Folders{suite}, checkout}};
      survey = run_pytest(program, placement, checkout);
      survey.reads = watch.finish(survey.reads);
    });
  };
  // What programs on other cards open would be taken for its own.
  if (Company* company = placement.guard.company) {
    company->alone(run);
  } else {
    run();
  }
  // The gate itself lists the user's folders, and so may any other program.
  std::erase_if(survey.reads.opened, [&, base = Folders{suite}](const fs::path& path) {
    return !base.holds(path) && fs::is_directory(path);
  });
  std::erase_if(survey.reads.sought,
                [base = Folders{suite}](const fs::path& path) { return !base.holds(path); });
  if (survey.shared_module.empty()) survey.shared_module = borrowed_module(survey.reads, Folders{suite});
  if (!is_kept || !survey.has_passed() || !survey.problem.empty()) return survey;
  survey.key = key;
  for (const std::string& path : survey.reads.opened) survey.stamps[path] = stamp_of(path);
  write_file(file, format_survey(survey));
  return survey;
}

}  // namespace

Survey take_survey(const Program& program, const Placement& placement, const Suite& suite, const Suite& own) {
  Survey survey;
  if (suite.build_dir != own.build_dir) {
    survey = survey_of_a_base(program, placement, suite, own);
  } else {
    progress(program.name + ": running its tests");
    placement.guard.run_alone(false, [&] {
      pytest::clear_caches(program, suite);
      survey = run_pytest(program, placement, Folders{own});
    });
  }
  if (!survey.problem.empty()) {
    throw Stop{Effect::undecided, fmt::format("{} cannot run here: {}.", program.name, survey.problem),
               "Activate the Python environment that runs these tests."};
  }
  if (!survey.shared_module.empty()) {
    throw IsolationError{
        fmt::format("{} imported {}, which is the project's, but would be the same for both sides.",
                    program.name, survey.shared_module),
        "Let each side build and install its own: add INSTALL . to kernelgate_add_pytest."};
  }
  return survey;
}

}  // namespace kg::gate
