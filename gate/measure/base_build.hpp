// Another commit of a suite's project, configured like it in the cache. The user's repository is only read.
#pragma once

#include "model/suite.hpp"
#include "store/build_cache.hpp"

namespace kg::gate {

class BaseBuild {
 public:
  // Throws Stop if it does not configure.
  BaseBuild(const Suite& suite, const std::string& commit);

  [[nodiscard]] const Suite& suite() const { return suite_; }
  // Everything if there are no targets. Throws Stop.
  void build(const std::vector<std::string>& targets) const;

 private:
  BaseBuild(const Suite& suite, const std::string& commit, const std::vector<std::string>& arguments);
  void configure(const Suite& like, const std::vector<std::string>& arguments) const;
  void run_step(const std::string& step, const std::vector<std::string>& arguments) const;

  std::string commit_;
  CachedFolder folder_;
  Suite suite_;
};

}  // namespace kg::gate
