#include <fmt/format.h>

#include "commands/options.hpp"
#include "commands/proposal.hpp"
#include "commands/publish.hpp"
#include "formats/resources.hpp"
#include "judge/resources.hpp"
#include "measure/compiled_kernels.hpp"
#include "model/units.hpp"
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
        .note = passed ? "" : "a kernel needs more of the SM than before"}});
}

Verdict check_resources(const Suite& suite) {
  const std::string update = command_line(suite, "resources") + " --update";
  Verdict all;
  for (const auto& [architecture, kernels] : compiled_kernels(suite)) {
    const fs::path own = resource_baseline_path(suite, architecture);
    const fs::path used = nearest_resource_baseline(suite, architecture);
    Verdict verdict = compare_resources(read_resources(used).kernels, kernels, architecture, used == own);
    if (!fs::exists(own)) {
      verdict.add_finding(Effect::pass,
                          fmt::format("There is no resource baseline {}, so differences do not block.{}",
                                      own.filename().string(),
                                      used == own ? "" : " Shown against " + used.filename().string() + '.'));
    }
    if (!verdict.findings.empty()) verdict.add_step(Effect::pass, "Record today's resources: " + update);
    verdict.add_step(Effect::fail,
                     "Bring the kernel's needs back down, or accept them: " + update + " --reason '...'");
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
    verdict.add_step(Effect::fail,
                     "Nothing was written. To accept a spill or lost occupancy, add --reason '...'");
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
