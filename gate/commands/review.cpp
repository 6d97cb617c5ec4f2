#include "baselines/review.hpp"
#include "commands/publish.hpp"
#include "model/error.hpp"
#include "store/baselines.hpp"
#include "support/git.hpp"

namespace kg::gate::commands {
namespace {

class ReviewCommand : public Command {
 public:
  Usage usage() override {
    return {"review",
            "Find loosened baselines and tolerances",
            {{{"--against", &against_, "The target branch or commit", "REVISION", true},
              {"--baselines", &baselines_, "The baselines folder", "DIR"}},
             outputs_.options()}};
  }

  int run() override {
    return outputs_.deliver([&] {
      const Folder now = read_folder(baselines_);
      const Folder before = json_files_at(baselines_, against_);
      if (now.empty() && before.empty())
        throw InputError{baselines_, "no baselines or policy, here or in " + against_};
      return review(parse_folder(before, "the target branch's "), parse_folder(now, ""));
    });
  }

 private:
  std::string against_;
  std::string baselines_ = "baselines";
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<Command> review_command() {
  return std::make_unique<ReviewCommand>();
}

}  // namespace kg::gate::commands
