// The work behind each command that needs a build. All of them may throw Stop or InputError.
#pragma once

#include "judge/calibration.hpp"
#include "judge/update.hpp"
#include "run/store.hpp"
#include "run/suite.hpp"

namespace kg::runner {

// Screens each program once, measures the suspects again, and judges all the runs against the baselines.
judge::Verdict gate(const Suite& suite, const Selection& selection);

// The other side of a paired comparison: a finished build, or a commit to build.
struct Base {
  std::filesystem::path build_dir;
  std::string commit;
};

judge::Verdict paired(const Suite& suite, const Selection& selection, const Base& base,
                      std::optional<double> tolerance);

// Splits each change since the baseline into the environment's share and the code's. Without a base, it
// builds the baseline's own commit.
judge::Verdict attribute(const Suite& suite, const Selection& selection, const Base& base);

struct UpdateOptions {
  judge::UpdateRequest request;
  std::size_t runs = judge::kRunsForABaseline;
  bool beside = false;
};

// What an update found, and the files that accepting it would write. Nothing is written yet.
struct Proposal {
  judge::Verdict verdict;
  std::vector<Replacement> files;
};

Proposal propose_update(const Suite& suite, const Selection& selection, const UpdateOptions& options);

std::vector<judge::Calibration> calibrate(const Suite& suite, const Selection& selection, std::size_t runs);

// The build's GPU is there, and its driver can run the build.
judge::Verdict preflight(const Suite& suite);
// That, and whether each such card is fit to be timed.
judge::Verdict doctor(const Suite& suite);

// The policy and the baselines parse, and name only programs and benchmarks that exist. Needs no GPU.
judge::Verdict audit(const Suite& suite);

judge::Verdict check_resources(const Suite& suite);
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
judge::Verdict test(const Suite& suite, const TestOptions& options);

}  // namespace kg::runner
