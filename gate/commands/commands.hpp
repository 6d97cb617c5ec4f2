// The work behind each command that needs a build. All of them may throw Stop or InputError.
#pragma once

#include "judge/calibration.hpp"
#include "judge/update.hpp"
#include "model/suite.hpp"
#include "store/baselines.hpp"

namespace kg::gate {

// Screens each program once, measures the suspects again, and judges all the runs against the baselines.
Verdict gate(const Suite& suite, const Selection& selection);

// The other side of a paired comparison: a finished build, or a commit to build.
struct Base {
  std::filesystem::path build_dir;
  std::string commit;
};

Verdict paired(const Suite& suite, const Selection& selection, const Base& base,
               std::optional<double> tolerance);

// Splits each change since the baseline into the environment's share and the code's. Without a base, it
// builds the baseline's own commit.
Verdict attribute(const Suite& suite, const Selection& selection, const Base& base);

struct UpdateOptions {
  UpdateRequest request;
  std::size_t runs = kRunsForABaseline;
  bool beside = false;
};

// What an update found, and the files that accepting it would write. Nothing is written yet.
struct Proposal {
  Verdict verdict;
  std::vector<Replacement> files;
};

Proposal propose_update(const Suite& suite, const Selection& selection, const UpdateOptions& options);

std::vector<Calibration> calibrate(const Suite& suite, const Selection& selection, std::size_t runs);

// The build's GPU is there, and its driver can run the build.
Verdict preflight(const Suite& suite);
// That, and whether each such card is fit to be timed.
Verdict doctor(const Suite& suite);

// The policy and the baselines parse, and name only programs and benchmarks that exist. Needs no GPU.
Verdict audit(const Suite& suite);

Verdict check_resources(const Suite& suite);
Proposal propose_resources(const Suite& suite, const std::string& reason);

struct TestOptions {
  std::string name;
  std::string program;
  std::string filter = "*";
  std::string sanitizer;  // a tool of compute-sanitizer
  double timeout_s = 600;
  bool host = false;
  bool alone = false;
  bool all_gpus = false;
};

// Runs GoogleTest cases and prints their output. Passing needs proof that they ran.
Verdict test(const Suite& suite, const TestOptions& options);

}  // namespace kg::gate
