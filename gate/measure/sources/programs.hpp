// Programs as sources of runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "measure/sources/guard.hpp"
#include "measure/sources/source.hpp"
#include "model/suite.hpp"
#include "model/survey.hpp"
#include "support/process.hpp"

namespace kg::gate {

// A program's benchmarks by their full names, without a GPU. One that cannot list them gives none.
std::vector<std::string> list_benchmarks(const Program& program,
                                         const std::map<std::string, std::string>& variables = {});

// What a listed benchmark may be called in a result, where an argument can be told from a run setting.
std::set<std::string> possible_names(const std::string& full_name);

// What to run of `program` for a selection. Nothing if the selection has none of its benchmarks.
std::optional<Subset> subset_for(const Program& program, const Selection& selection);

// Where and how a program runs.
struct Placement {
  std::map<std::string, std::string> variables;
  Guard guard;
  Environment environment;  // what its results are completed with
  std::string doctor_command;
  std::function<void(const std::string& bytes)> keep_result;
  std::shared_ptr<const Survey> survey;  // of a pytest program
};

// Those words, to run as the program does.
Command placed(const Program& program, const Placement& placement, std::vector<std::string> words);

// `what` goes on from the program's name.
Stop failure_of(const Program& program, const std::string& what);

// Runs one of a program's benchmarks, with as few calls as the program allows. It may write in `folder`.
Command single_call_command(const Program& program, const Placement& placement, const Measured& benchmark,
                            const std::filesystem::path& folder);
// The same for several benchmarks. A program that cannot be asked for that runs them as usual.
Command single_calls_command(const Program& program, const Placement& placement, const Subset& subset,
                             const std::filesystem::path& folder);

// How a process takes turns with the other side's.
struct Turns {
  enum class Kind : std::uint8_t {
    none,
    in_slices,  // by itself
    at_waits    // by the tracer
  };

  Kind kind = Kind::none;
  int channel = -1;
  std::function<void(const std::string&)> on_line;  // sees what it prints
};

// One process of a program.
class ProgramProcess {
 public:
  ProgramProcess(const Program& program, const Placement& placement, const Subset& subset,
                 const Turns& turns = {});

  [[nodiscard]] int id() const { return child_.id(); }
  [[nodiscard]] bool attend() { return child_.attend(); }
  [[nodiscard]] bool has_ended() { return child_.has_ended(); }
  // Waits for its end. Throws Stop if it crashes, hangs or leaves no result.
  Run finish();

 private:
  [[nodiscard]] std::string result_file(bool& lacks_ranges) const;
  [[nodiscard]] Run result_of(const Exit& exit) const;

  const Program& program_;
  const Placement& placement_;
  TemporaryFolder folder_;  // fresh, so that no earlier result can be mistaken for this one
  Child child_;
};

class ProgramSource : public Source {
 public:
  ProgramSource(Program program, Placement placement);

  // Throws IsolationError too.
  Run measure(const Subset& subset) override;
  // Whether a process has run alone, so that the guard could tell what it opened.
  [[nodiscard]] bool has_run_alone(const Subset& subset) const {
    return placement_.survey || watched_.contains(subset);
  }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }

 private:
  Program program_;
  Placement placement_;
  std::set<Subset> watched_;
  std::shared_ptr<const TemporaryFolder> shared_by_its_processes_ = std::make_shared<TemporaryFolder>();
};

}  // namespace kg::gate
