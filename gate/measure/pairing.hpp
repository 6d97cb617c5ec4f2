// Two builds in turn on one card.
#pragma once

#include "builds/base_build.hpp"
#include "measure/bench.hpp"
#include "store/baselines.hpp"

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

  // Builds the program's counterpart. Call it before taking the GPU, which others can use meanwhile.
  void prepare(const Program& program, const std::string& commit);
  [[nodiscard]] const Suite& of(const Program& program) const { return *of_program_.at(program.name); }

 private:
  const Suite& suite_;
  std::optional<Suite> given_;
  std::optional<Workspace> own_;
  std::map<std::string, BaseBuild> builds_;
  std::map<std::string, const Suite*> of_program_;
};

// The commit that a baseline was recorded from, or else the one that last changed it, which `notes` then
// says. Throws InputError if there is neither.
std::string commit_of(const Suite& suite, const Stored& stored, Verdict& notes);

// How many benchmarks share the risk of a false alarm.
std::size_t count_benchmarks(const std::vector<Part>& parts);

struct Pairing {
  const Suite& base;
  Selection selection;
  Policy policy;
  const Suite* changed = nullptr;  // the build that the part is of, if not the bench's
};

struct Paired {
  Verdict verdict;
  std::vector<Run> runs;  // of the changed side
};

// A program that the base lacks runs once, and its benchmarks are new. Throws BaseFailed or Stop.
Paired pair_program(Bench& bench, const Part& part, const Pairing& pairing, Conditions conditions);

// Says so if the two builds were not configured alike.
void note_differing_options(Verdict& verdict, const Suite& base, const Suite& changed);

}  // namespace kg::gate
