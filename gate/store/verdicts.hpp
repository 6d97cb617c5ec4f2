// The verdicts of a CTest run. CTest turns every failure into one exit code, so each of the gate's tests
// leaves its verdict in a file as well.
#pragma once

#include "model/suite.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Set for a CTest run that only serves another command, and must leave the last gate's verdict alone.
inline constexpr const char* kNestedRun = "KERNELGATE_NESTED";
bool is_nested_run();
// Holds the process number of a `kernelgate ci`, which begins and sums up its CTest run in place of the
// hooks.
inline constexpr const char* kDriver = "KERNELGATE_DRIVER";

// Whether that process number is the one of the CTest run that this process is a test of, or of its `ci`.
// What a killed run has left behind is about other code.
bool is_owner_of_this_run(const std::string& process);

class RunFiles {
 public:
  explicit RunFiles(const Suite& suite) : folder_(suite.work_dir()) {}

  [[nodiscard]] std::filesystem::path verdicts() const { return folder_ / "verdicts"; }
  [[nodiscard]] std::filesystem::path summary() const { return folder_ / "verdict.json"; }
  [[nodiscard]] std::filesystem::path page() const { return folder_ / "report.html"; }
  [[nodiscard]] std::filesystem::path log() const { return folder_ / "ci.log"; }
  [[nodiscard]] std::filesystem::path verdict_of(const std::string& test) const;
  [[nodiscard]] std::filesystem::path comparison() const { return folder_ / "comparison.json"; }
  [[nodiscard]] std::filesystem::path isolation() const { return folder_ / "isolation.cbor"; }
  [[nodiscard]] std::filesystem::path cards() const { return folder_ / "cards.json"; }
  // What the card was called when a run last needed it.
  [[nodiscard]] std::filesystem::path last_label() const { return folder_ / "label"; }
  // Tells CTest when the benchmark programs go, and how to spread them over the cards.
  [[nodiscard]] std::filesystem::path spread() const { return folder_ / "spread"; }
  // Written by a test with the label nightly, so that the benchmarks after it know their tier.
  [[nodiscard]] std::filesystem::path nightly_mark() const { return folder_ / "nightly"; }
  // How long the programs so far have taken to explain their slowdowns.
  [[nodiscard]] std::filesystem::path explaining() const { return folder_ / "explaining"; }
  // Lists of the kernels that tests have launched, and that benchmarks have timed.
  [[nodiscard]] std::filesystem::path tested() const { return folder_ / "tested"; }
  [[nodiscard]] std::filesystem::path timed() const { return folder_ / "timed"; }
  // The cases that can share a process, and their results.
  [[nodiscard]] std::filesystem::path batches() const { return folder_ / "batches"; }
  // Written as a run begins, so that CTest's logs of it can be told from older ones.
  [[nodiscard]] std::filesystem::path start_mark() const { return folder_ / "started"; }

  // Removes what the last run left.
  void begin() const;
  void save(const std::string& test, Verdict verdict) const;

 private:
  std::filesystem::path folder_;
};

// The files themselves, and the JSON files in the folders.
std::vector<std::filesystem::path> verdict_files_in(const std::vector<std::string>& paths);

// Files, or folders of them. One that cannot be read becomes a finding.
Verdict merge_verdict_files(const std::vector<std::string>& paths);

}  // namespace kg::gate
