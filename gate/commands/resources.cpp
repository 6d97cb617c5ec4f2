#include "judge/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "commands/commands.hpp"
#include "machine/cubin.hpp"
#include "model/units.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// By architecture.
std::map<std::string, KernelResources> compiled_kernels(const Suite& suite) {
  constexpr int kUsualThreads = 256;
  std::map<std::string, KernelResources> kernels;
  std::set<std::pair<std::string, std::string>> seen;
  for (const std::string& object : suite.objects) {
    if (!fs::exists(object)) throw InputError{object, "not built yet; build first"};
    const std::string log = object + ".ptxas";
    if (!fs::exists(log) && object.ends_with(".cu.o")) {
      throw InputError{log, "no such file; delete the object and build again"};
    }
    const std::vector<machine::KernelCode> code = machine::kernels_in_file(object);
    for (CompiledKernel& kernel : parse_ptxas_log(bytes_if_present(log))) {
      if (!seen.emplace(kernel.architecture, kernel.symbol).second)
        continue;  // one template, used in several files
      const auto bounds = std::ranges::find(code, kernel.symbol, &machine::KernelCode::symbol);
      kernel.resources.threads =
          bounds != code.end() && bounds->max_threads != 0 ? bounds->max_threads : kUsualThreads;
      kernel.resources.resident_warps = resident_warps(kernel.resources, kernel.architecture);
      const std::string name = machine::kernel_name(kernel.symbol);
      std::string unique = name;
      for (int overload = 2; kernels[kernel.architecture].contains(unique); ++overload) {
        unique = fmt::format("{} #{}", name, overload);
      }
      kernels[kernel.architecture][unique] = kernel.resources;
    }
  }
  if (kernels.empty()) {
    throw InputError{shown_path(suite.build_dir),
                     "no compiled kernel; name their targets in kernelgate_add_resources, and build "
                     "for a real architecture"};
  }
  return kernels;
}

fs::path baseline_path(const Suite& suite, const std::string& architecture) {
  const std::string& version = suite.toolkit_version;
  return suite.resource_baselines / "resources" /
         fmt::format("{}-nvcc-{}.json", architecture,
                     version.substr(0, version.find('.', version.find('.') + 1)));
}

ResourceBaseline read_resources(const fs::path& path) {
  return fs::exists(path) ? parse_resources(read_file(path), shown_path(path)) : ResourceBaseline{};
}

// This compiler's baseline, or else the newest other for the architecture.
fs::path nearest_baseline(const fs::path& own, const std::string& architecture) {
  fs::path nearest = own;
  if (fs::exists(own)) return nearest;
  for (const fs::path& other : json_files_in(own.parent_path())) {
    if (other.filename().string().starts_with(architecture + "-nvcc-")) nearest = other;
  }
  return nearest;
}

void add_test_row(Verdict& verdict, const std::string& architecture, const KernelResources& kernels) {
  const bool passed = verdict.effect() == Effect::pass;
  verdict.tests.push_back(
      {{.name = fmt::format("resources of {} on {}", count_of(kernels.size(), "kernel"), architecture),
        .effect = verdict.effect(),
        .note = passed ? "" : "a kernel needs more of the SM than before"}});
}

}  // namespace

Verdict check_resources(const Suite& suite) {
  const std::string update = suite.command("resources") + " --update";
  Verdict all;
  for (const auto& [architecture, kernels] : compiled_kernels(suite)) {
    const fs::path own = baseline_path(suite, architecture);
    const fs::path used = nearest_baseline(own, architecture);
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
    const fs::path path = baseline_path(suite, architecture);
    ResourceBaseline baseline = read_resources(path);
    Verdict verdict = compare_resources(baseline.kernels, kernels, architecture, reason.empty());
    verdict.add_step(Effect::fail,
                     "Nothing was written. To accept a spill or lost occupancy, add --reason '...'");
    add_test_row(verdict, architecture, kernels);
    proposal.verdict.merge(std::move(verdict));
    if (baseline.kernels == kernels) continue;

    ResourceChange change{.date = today(), .reason = reason};
    for (const auto& [name, resources] : kernels) {
      if (baseline.kernels.contains(name) &&
          !resource_regression(baseline.kernels.at(name), resources).empty()) {
        change.kernels.push_back(name);
      }
    }
    if (!change.kernels.empty()) baseline.history.push_back(change);
    baseline.kernels = kernels;
    proposal.files.push_back({path, bytes_if_present(path), format_resources(baseline)});
  }
  return proposal;
}

}  // namespace kg::gate
