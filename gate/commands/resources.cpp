#include <fmt/format.h>

#include "builds/compiled_kernels.hpp"
#include "commands/options.hpp"
#include "commands/proposal.hpp"
#include "commands/publish.hpp"
#include "formats/resources.hpp"
#include "judge/resources.hpp"
#include "model/units.hpp"
#include "plan/comparison.hpp"
#include "store/resources.hpp"
#include "store/suite.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

void add_test_row(Verdict& verdict, const std::string& architecture, const KernelResources& kernels) {
  const bool passed = verdict.effect() == Effect::pass;
  verdict.tests.push_back(
      {{.name = fmt::format("resources of {} on {}", count_of(kernels.size(), "kernel"), architecture),
        .effect = verdict.effect(),
        .reasons = passed ? Reasons{} : Reasons{Why::kernel_needs_more}}});
}

// A build of the base by the same nvcc, which is read only if an architecture has no baseline.
class BasesKernels {
 public:
  explicit BasesKernels(const Suite& suite) {
    const std::optional<Comparison> comparison = comparison_of_this_run(suite);
    if (comparison && !comparison->base_build.empty()) base_ = read_suite(comparison->base_build);
  }

  // Null if there is no base, or it gates no kernel of that architecture.
  const KernelResources* of(const std::string& architecture) {
    if (base_.objects.empty()) return nullptr;
    if (kernels_.empty()) read();
    const auto found = kernels_.find(architecture);
    return found == kernels_.end() ? nullptr : &found->second;
  }

 private:
  void read() {
    try {
      kernels_ = compiled_kernels(base_);
    } catch (const std::runtime_error& error) {
      throw Stop{
          Effect::undecided,
          fmt::format("This nvcc has no resource baseline, and the base cannot judge: {}", error.what()),
          "Record a baseline with kernelgate resources --update."};
    }
  }

  Suite base_;
  std::map<std::string, KernelResources> kernels_;
};

Verdict judge_architecture(const Suite& suite, const std::string& architecture,
                           const KernelResources& kernels, BasesKernels& base) {
  const fs::path own = resource_baseline_path(suite, architecture);
  if (fs::exists(own)) return compare_resources(read_resources(own).kernels, kernels, architecture, true);
  const std::string file = own.filename();
  if (const KernelResources* before = base.of(architecture)) {
    Verdict verdict = compare_resources(*before, kernels, architecture, true);
    verdict.add_finding(Effect::pass, {Why::resources_by_the_base, file});
    return verdict;
  }
  const fs::path other = nearest_resource_baseline(suite, architecture);
  Verdict verdict = compare_resources(read_resources(other).kernels, kernels, architecture, false);
  verdict.add_finding(Effect::pass,
                      other == own ? Reason{Why::resources_without_reference, file}
                                   : Reason{Why::resources_by_another_nvcc, file, other.filename().string()});
  return verdict;
}

Verdict check_resources(const Suite& suite) {
  const std::string update = command_line(suite, "resources") + " --update";
  BasesKernels base{suite};
  Verdict all;
  for (const auto& [architecture, kernels] : compiled_kernels(suite)) {
    Verdict verdict = judge_architecture(suite, architecture, kernels, base);
    if (!verdict.findings.empty()) verdict.add_step(Effect::pass, {Why::record_the_resources, update});
    for (const Effect effect : {Effect::fail, Effect::undecided}) {
      verdict.add_step(effect, {Why::reduce_or_accept_resources, update});
    }
    add_test_row(verdict, architecture, kernels);
    all.merge(std::move(verdict));
  }
  return all;
}

Proposal propose_resources(const Suite& suite, const std::string& reason) {
  Proposal proposal;
  for (const auto& [architecture, kernels] : compiled_kernels(suite)) {
    const fs::path path = resource_baseline_path(suite, architecture);
    const std::string bytes = bytes_if_present(path);  // first, so that a change after this is noticed
    const ResourceBaseline baseline = read_resources(path);
    Verdict verdict = compare_resources(baseline.kernels, kernels, architecture, reason.empty());
    for (const Effect effect : {Effect::fail, Effect::undecided})
      verdict.add_step(effect, Why::resources_need_a_reason);
    add_test_row(verdict, architecture, kernels);
    proposal.verdict.merge(std::move(verdict));
    if (baseline.kernels == kernels) continue;
    proposal.files.push_back(
        {path, bytes, format_resources(accept_resources(baseline, kernels, today(), reason))});
  }
  return proposal;
}

class ResourcesCommand : public Command {
 public:
  Usage usage() override {
    Option reason = reason_option(reason_);
    reason.help = "Why a spill or lost occupancy is accepted";
    reason.needs = "--update";
    return {"resources",
            "Judge the kernels' registers, spills and occupancy; needs no GPU",
            {{{"--update", &update_, "Record them"}, reason}, job_.options()}};
  }

  int run() override {
    return job_.deliver([&](const Suite& suite) {
      return update_ ? carry_out(propose_resources(suite, reason_), true) : check_resources(suite);
    });
  }

 private:
  bool update_ = false;
  std::string reason_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> resources_command() {
  return std::make_unique<ResourcesCommand>();
}

}  // namespace kg::gate::commands
