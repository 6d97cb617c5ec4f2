// Two builds in turn on one card.
#pragma once

#include "measure/base_build.hpp"
#include "measure/bench.hpp"

namespace kg::gate {

// The other side of a paired comparison: a finished build, or a commit to build.
struct Base {
  std::string build_dir;
  std::string commit;
};

// The builds that programs are compared with. Each commit is configured once.
class Bases {
 public:
  Bases(const Suite& suite, const Base& base);

  // Builds the program's twin. Call it before taking the GPU, which others can use meanwhile.
  void prepare(const Program& program, const std::string& commit);
  [[nodiscard]] const Suite& of(const Program& program) const { return *of_program_.at(program.name); }

 private:
  const Suite& suite_;
  std::optional<Suite> given_;
  std::map<std::string, BaseBuild> builds_;
  std::map<std::string, const Suite*> of_program_;
};

// A program that the base lacks runs once, and its benchmarks are new.
Verdict pair_program(Bench& bench, const Suite& suite, const Part& part, const Suite& base_suite,
                     const Selection& selection, Conditions conditions);

// Says so if the two builds were not configured alike.
void note_differing_options(Verdict& verdict, const Suite& base, const Suite& changed);

}  // namespace kg::gate
