#include "plan/coverage.hpp"

#include <algorithm>

#include <fmt/format.h>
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
    for (const Kernel& kernel : measured.kernels)
      names.insert({kernel.name, kernel.name + ' ' + kernel.code});
  }
}

bool is_timed(const ChangedKernel& kernel, const std::set<std::string>& names) {
  const auto has_run = [&](const std::string& code) { return names.contains(kernel.name + ' ' + code); };
  return kernel.telling_code.empty() ? names.contains(kernel.name)
                                     : std::ranges::any_of(kernel.telling_code, has_run);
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

void add_doubt(Verdict& verdict, const Reason& doubt, bool is_needed) {
  if (is_needed) {
    verdict.add_finding(Effect::undecided, {Why::coverage_is_needed, Reasons{doubt}},
                        Why::let_launches_be_seen);
  } else {
    verdict.add_unchecked(kTheChange, doubt);
  }
}

struct LaunchList {
  explicit LaunchList(const std::filesystem::path& file) {
    for (const std::string& line : lines_of(bytes_if_present(file))) {
      if (line.starts_with(kUnseenMark)) unseen = {{Why::quotation, line.substr(1)}};
      lines.insert(line);
    }
  }
  std::set<std::string> lines;
  Reasons unseen;  // why some may be missing
};

// A kernel in doubt is not said to lack anything. The verdict says why nothing is known.
void settle(ChangedKernel& kernel, bool Coverage::* kind, bool is_listed, const Reasons& unseen,
            Verdict& verdict, std::set<std::string>& told) {
  const bool is_tested = kind == &Coverage::tested;
  Reasons doubt = is_listed ? Reasons{} : unseen;
  if (is_listed && is_tested && kernel.shares_its_symbol)
    doubt = {{Why::kernels_share_a_symbol, kernel.name}};
  if (!is_listed && kernel.may_be_a_child) doubt = {Why::coverage_of_children};
  kernel.has.*kind = is_listed || !doubt.empty();
  if (doubt.empty()) return;
  const bool is_needed = kernel.needs.*kind;
  if (told.insert(fmt::format("{} {} {}", is_tested, is_needed, static_cast<int>(doubt.front().why))).second)
    add_doubt(verdict, {Why::coverage_unseen, is_tested ? "tested" : "timed", doubt}, is_needed);
}

}  // namespace

Variables variables_for_coverage(const Suite& suite, const std::optional<Comparison>& comparison) {
  return comparison && !comparison->changed.kernels.empty() ? listing_launches(RunFiles{suite}.tested())
                                                            : Variables{};
}

void list_timed_kernels(const Suite& suite, const Comparison& comparison, const ProgramSource& source,
                        const Run& run) {
  const Program& program = source.program();
  std::set<std::string> names;
  add_kernels(names, run);
  // What no gated target links, any program may load.
  const auto may_have_timed = [&](const ChangedKernel& kernel) {
    return !is_timed(kernel, names) &&
           (kernel.targets.contains(program.target) || kernel.targets.empty() || program.target.empty());
  };
  if (program.harness != Harness::tracer && std::ranges::any_of(comparison.changed.kernels, may_have_timed))
    trace_each_once(names, source, run);
  if (program.harness == Harness::pytest) list_pytests_kernels(suite, source);
  std::string lines;
  for (const std::string& name : names) lines += name + '\n';
  const FolderLock lock{suite.work_dir()};
  write_file(RunFiles{suite}.timed(), bytes_if_present(RunFiles{suite}.timed()) + lines);
}

void add_coverage(Verdict& verdict, const Suite& suite, const Comparison& comparison, const std::string& gpu,
                  bool has_unseen_tests) {
  auto [kernels, unreadable] = comparison.changed;
  if (kernels.empty() && unreadable.empty()) return;
  const std::vector<Policy> policies = policies_of(suite);
  if (!unreadable.empty()) {
    const auto demands_some = [&](const Policy& policy) {
      return std::ranges::any_of(policy.coverage, [&](const CoverageDemand& demand) {
        return demand.scope.covers(demand.scope.match, gpu) && (demand.needs.tested || demand.needs.timed);
      });
    };
    add_doubt(verdict, {Why::coverage_of_unreadable, unreadable},
              std::ranges::any_of(policies, demands_some));
  }
  LaunchList tested{RunFiles{suite}.tested()};
  if (has_unseen_tests) tested.unseen = {Why::only_ci_sees_launches};
  const LaunchList timed{RunFiles{suite}.timed()};
  std::set<std::string> told;
  for (ChangedKernel& kernel : kernels) {
    kernel.needs = needs_of(kernel, policies, gpu);
    settle(kernel, &Coverage::tested, tested.lines.contains(kernel.symbol), tested.unseen, verdict, told);
    settle(kernel, &Coverage::timed, is_timed(kernel, timed.lines), timed.unseen, verdict, told);
  }
  verdict.changed_kernels = std::move(kernels);
}

}  // namespace kg::gate
