// Finds how a change loosens its own gate. Each loosening fails, unless the change gives a reason for it.
#pragma once

#include "builds/differences.hpp"
#include "model/policy.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

class ChangeReview {
 public:
  // `commit` is the base. `base` is its build, or an earlier commit's if not `is_exact`, or null.
  ChangeReview(const Workspace& own, const std::string& commit, const Suite* base, bool is_exact,
               Verdict& notes);

  // The baselines and the policies.
  void review_baselines();
  // The programs with their arguments and environments, the presets, and the tests that run. It needs a
  // build. Returns whether some test runs in another environment than before.
  bool review_suite();

 private:
  struct Policies {
    Policy before;
    Policy after;
  };

  void review_folder(const std::filesystem::path& before, const std::filesystem::path& after,
                     const std::function<bool(const std::string&)>& belongs);
  void review_programs(const Folders& then);
  bool review_preset(const std::string& name, const Folders& then, bool has_new_labels,
                     const std::set<std::string>& listed);
  // A reason must match one of `names`.
  void report(const std::vector<std::string>& names, const Reason& loosening);
  [[nodiscard]] std::string reason_for(const std::vector<std::string>& names) const;

  const Workspace& own_;
  const std::string& commit_;
  const Suite* base_;
  bool is_exact_;
  Verdict& notes_;
  std::vector<Policies> policies_;
};

}  // namespace kg::gate
