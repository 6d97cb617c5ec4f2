// The builds that programs are paired with.
#pragma once

#include "builds/base_build.hpp"
#include "store/baselines.hpp"

namespace kg::gate {

// The other side of a paired comparison: a finished build, or a commit to build.
struct Base {
  std::string build_dir;
  std::string commit;
};

// Each commit is configured once.
class Bases {
 public:
  Bases(const Suite& suite, const Base& base);

  // Builds the program as it is at that commit.
  void prepare(const Program& program, const std::string& commit);
  [[nodiscard]] const Suite& of(const Program& program) const { return *of_program_.at(program.name); }

 private:
  const Suite& suite_;
  std::optional<Suite> given_;
  std::optional<Workspace> own_;
  std::map<std::string, BaseBuild> builds_;
  std::map<std::string, const Suite*> of_program_;
};

// The commit that the baseline at `file` calls `recorded`, or else the one that brought that recording into
// the repository, which `notices` says if it is only a guess. Throws InputError if there is neither.
std::string commit_of(const Suite& suite, const std::filesystem::path& file, const std::string& recorded,
                      Reasons& notices);

// Says so if the two builds were not configured alike.
void note_differing_options(Verdict& verdict, const Suite& base, const Suite& changed);

}  // namespace kg::gate
