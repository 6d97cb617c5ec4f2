#include "plan/coverage.hpp"

#include <algorithm>

#include "builds/changed_kernels.hpp"
#include "machine/cubin.hpp"
#include "measure/sources/pytest.hpp"
#include "measure/sources/tracing.hpp"
#include "model/kernel_names.hpp"
#include "model/trace_log.hpp"
#include "store/baselines.hpp"
#include "store/verdicts.hpp"

namespace kg::gate {
namespace {

constexpr const char* kTheChange = "the change";

void add_kernels(std::set<std::string>& names, const Run& run) {
  for (const auto& [name, measured] : run.benchmarks) {
    for (const Kernel& kernel : measured.kernels) names.insert(kernel.name);
  }
}

// The kit and the pytest plug-in mark their launches, so what only sets a benchmark up does not count.
void trace_each_once(std::set<std::string>& names, const ProgramSource& source, const Run& timed) {
  Subset subset;
  bool are_marked = true;
  for (const auto& [name, measured] : timed.benchmarks) {
    if (measured.status != RunStatus::timed) continue;
    subset.insert(measured.identity.full_name);
    are_marked = are_marked && !measured.source.empty();
  }
  if (subset.empty()) return;
  const TemporaryFolder folder;
  const Exit exit = execute(under_the_tracer(
      single_calls_command(source.program(), source.placement(), subset, folder.path()), folder.path()));
  TraceOptions options{.warmup_passes = 0, .ignores_ranges = !are_marked};
  if (are_marked) options.ranges = {std::string{kKitsRangePrefix} + '*'};
  add_kernels(names, read_trace(folder.path(), options));
  const std::set<std::string> problems = read_logs(folder.path()).problems;
  if (!exit.ok() || !problems.empty())
    names.insert(kUnseenMark + (exit.ok() ? *problems.begin()
                                          : source.program().name + ' ' + exit.status + " under the tracer"));
}

// A pytest program is its own test.
void list_pytests_kernels(const Suite& suite, const ProgramSource& source) {
  Command command = placed(source.program(), source.placement(), pytest::plain_command(source.program()));
  command.environment.merge(listing_launches(RunFiles{suite}.tested()));
  execute(command);
}

Coverage needs_of(const ChangedKernel& kernel, const std::vector<Policy>& policies, const std::string& gpu) {
  Coverage needs;
  for (const Policy& policy : policies) {
    const Coverage more = policy.coverage_needed(template_name(kernel.name), gpu);
    needs = {needs.tested || more.tested, needs.timed || more.timed};
  }
  return needs;
}

std::vector<Policy> policies_of(const Suite& suite) {
  std::set<std::filesystem::path> folders;
  for (const Program& program : suite.programs) folders.insert(program.baselines);
  if (folders.empty()) folders.insert(suite.source_dir / "baselines");
  std::vector<Policy> policies;
  policies.reserve(folders.size());
  for (const std::filesystem::path& folder : folders) policies.push_back(read_policy_in(folder));
  return policies;
}

}  // namespace

std::vector<ChangedKernel> kernels_to_cover(const Workspace& own, StepPairs& steps, Verdict& notes) {
  if (own.suite.gpu == "none") return {};
  ChangedKernels changed = find_changed_kernels(own, steps);
  if (!changed.unreadable.empty())
    notes.add_unchecked(kTheChange, {Why::coverage_of_unreadable, changed.unreadable});
  if (!changed.with_parents.empty())
    notes.add_unchecked(kTheChange, {Why::coverage_of_children, changed.with_parents});
  return std::move(changed.kernels);
}

Variables variables_for_coverage(const Suite& suite, const std::optional<Comparison>& comparison) {
  return comparison && !comparison->changed_kernels.empty() ? listing_launches(RunFiles{suite}.tested())
                                                            : Variables{};
}

void list_timed_kernels(const Suite& suite, const Comparison& comparison, const ProgramSource& source,
                        const Run& run) {
  const Program& program = source.program();
  std::set<std::string> names;
  add_kernels(names, run);
  // What no gated target links, any program may load.
  const auto may_have_timed = [&](const ChangedKernel& kernel) {
    return !names.contains(kernel.name) &&
           (kernel.targets.contains(program.target) || kernel.targets.empty() || program.target.empty());
  };
  if (program.harness != Harness::tracer && std::ranges::any_of(comparison.changed_kernels, may_have_timed))
    trace_each_once(names, source, run);
  if (program.harness == Harness::pytest) list_pytests_kernels(suite, source);
  std::string lines;
  for (const std::string& name : names) lines += name + '\n';
  const FolderLock lock{suite.work_dir()};
  write_file(RunFiles{suite}.timed(), bytes_if_present(RunFiles{suite}.timed()) + lines);
}

void add_coverage(Verdict& verdict, const Suite& suite, const Comparison& comparison, const std::string& gpu,
                  bool has_unseen_tests) {
  std::vector<ChangedKernel> kernels = comparison.changed_kernels;
  if (kernels.empty()) return;
  const std::vector<Policy> policies = policies_of(suite);
  for (ChangedKernel& kernel : kernels) kernel.needs = needs_of(kernel, policies, gpu);
  const auto take_list = [&](const std::filesystem::path& file, bool Coverage::* kind, const char* word,
                             std::string unseen) {
    std::set<std::string> names;
    for (const std::string& line : lines_of(bytes_if_present(file))) {
      if (line.starts_with(kUnseenMark)) unseen = line.substr(1);
      names.insert(machine::kernel_name(line));
    }
    bool is_in_doubt = false;
    bool is_needed = false;
    for (ChangedKernel& kernel : kernels) {
      kernel.has.*kind = names.contains(kernel.name) || !unseen.empty();
      if (names.contains(kernel.name) || unseen.empty()) continue;
      is_in_doubt = true;
      is_needed = is_needed || kernel.needs.*kind;
    }
    if (is_needed) {
      verdict.add_finding(Effect::undecided,
                          {Why::coverage_is_needed, Reasons{{Why::coverage_unseen, word, unseen}}},
                          Why::let_launches_be_seen);
    } else if (is_in_doubt) {
      verdict.add_unchecked(kTheChange, {Why::coverage_unseen, word, unseen});
    }
  };
  const RunFiles files{suite};
  take_list(files.tested(), &Coverage::tested, "tested",
            has_unseen_tests ? "only kernelgate ci sees what the project's own tests launch" : "");
  take_list(files.timed(), &Coverage::timed, "timed", "");
  verdict.changed_kernels = std::move(kernels);
}

}  // namespace kg::gate
