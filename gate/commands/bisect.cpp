#include <fmt/format.h>

#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "history/bisection.hpp"
#include "history/commit_pairs.hpp"
#include "model/units.hpp"
#include "support/git.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

class BisectCommand : public Command {
 public:
  Usage usage() override {
    return {"bisect",
            "Find the commit that made a benchmark slower",
            {{{"--good", &good_, "A commit at which it was fast", "REVISION", true},
              {"--bad", &bad_, "A later commit at which it is slow", "REVISION", true}},
             selection_options(selection_),
             job_.options()}};
  }

  int run() override {
    if (selection_.patterns.empty() && selection_.programs.empty())
      throw InputError{"bisect needs --filter, or a program's name"};
    return job_.deliver([&](const Suite& suite) { return search(suite); });
  }

 private:
  // Along first parents, so that a merged branch is one step, as it was for main.
  [[nodiscard]] std::vector<std::string> commits_in(const std::filesystem::path& folder) const {
    const std::string good = require_commit(folder, good_);
    const std::string bad = require_commit(folder, bad_);
    if (good == bad || !ask_git(folder, {"rev-list", "--max-count=1", bad + ".." + good}).empty())
      throw InputError{good_, "the good commit must be an ancestor of the bad one, " + bad_};
    std::vector<std::string> commits =
        lines_of(ask_git(folder, {"rev-list", "--first-parent", "--reverse", good + ".." + bad}));
    commits.insert(commits.begin(), require_commit(folder, commits.front() + '^'));
    if (commits.front() != good) {
      progress(fmt::format("{} lies on a merged branch, so the search starts at {}, where that branch left",
                           good_, commits.front().substr(0, 10)));
    }
    return commits;
  }

  // The history calls a benchmark "program: name" where two programs use that name.
  [[nodiscard]] Selection selection_in(const Suite& suite) const {
    for (const Program& program : suite.programs) {
      const std::string prefix = program.name + ": ";
      if (selection_.patterns.size() == 1 && selection_.patterns.front().starts_with(prefix))
        return {{program.name}, {selection_.patterns.front().substr(prefix.size())}};
    }
    return selection_;
  }

  [[nodiscard]] Verdict search(const Suite& suite) const {
    const std::vector<std::string> commits = commits_in(suite.source_dir);
    const auto title = [&](std::size_t i) {
      return join(lines_of(ask_git(
          suite.source_dir, {"show", "--no-show-signature", "--no-patch", "--format=%h (%s)", commits[i]})));
    };
    CommitPairs pairs{suite, commits, selection_in(suite)};
    pairs.choose_benchmark();
    const auto changed_files = [&](std::size_t from, std::size_t to) {
      const std::vector<std::string> files =
          lines_of(ask_git(suite.source_dir, {"diff-tree", "-r", "--name-only", "--ignore-submodules=none",
                                              commits[from], commits[to]}));
      return std::set<std::string>{files.begin(), files.end()};
    };
    const Bisection found = bisect(
        commits.size() - 1,
        [&](std::size_t base, std::size_t candidate) { return pairs.measure(base, candidate); },
        changed_files);
    const std::string loss = fmt::format("{} changed by {} from the good commit to the bad one",
                                         pairs.benchmark(), format_change(found.ratio));

    Verdict verdict;
    using Result = Bisection::Result;
    const std::string read_it =
        fmt::format("Read the change: git diff {} {}", commits[found.good].substr(0, 10),
                    commits[found.bad].substr(0, 10));
    if (pairs.hangs()) {
      verdict.add_finding(
          Effect::pass,
          fmt::format("{} runs past its time limit at the bad commit. {}", pairs.benchmark(),
                      found.result == Result::culprit ? fmt::format("The culprit is {}.", title(found.bad))
                                                      : fmt::format("That began after {} and up to {}.",
                                                                    title(found.good), title(found.bad))),
          read_it);
    } else if (found.result == Result::no_slowdown) {
      verdict.add_finding(
          Effect::undecided, loss + ", which is no slowdown beyond the noise.",
          "Name other commits. If the driver or the card may be the cause, try kernelgate attribute.");
    } else if (found.result == Result::spread) {
      verdict.add_finding(Effect::pass,
                          fmt::format("{}. The loss is spread over several commits, after {} and up to {}. "
                                      "Half of it is reached at {}, which adds {}.",
                                      loss, title(found.good), title(found.bad), title(found.suspect),
                                      format_change(found.suspects_ratio)),
                          "Bisect parts of that range to find each step.");
    } else {
      verdict.benchmarks = pairs.judge(found.good, found.bad).benchmarks;
      std::erase_if(verdict.benchmarks, [&](const Row& row) { return row.name != pairs.benchmark(); });
      for (Row& row : verdict.benchmarks)
        row.effect = Effect::pass;  // to find the slowdown is this command's success
      const std::string size = format_change(found.suspects_ratio);
      verdict.add_finding(
          Effect::pass,
          found.result == Result::culprit
              ? fmt::format("{}. The culprit is {}, with {} beside its parent.", loss, title(found.bad), size)
              : fmt::format(
                    "{}. The {} lie after {} and up to {}. The commits between them do not build or run.",
                    loss, size, title(found.good), title(found.bad)),
          read_it);
    }
    for (const auto& [commit, why] : pairs.broken())
      verdict.add_finding(Effect::pass,
                          fmt::format("Stepped round {}: {}", commit.substr(0, 10), shortened(why, 1000)));
    verdict.tests.push_back({{.name = "bisect"}});
    pairs.forget();
    return verdict;
  }

  std::string good_;
  std::string bad_;
  Selection selection_;
  SuiteJob job_;
};

}  // namespace

std::unique_ptr<Command> bisect_command() {
  return std::make_unique<BisectCommand>();
}

}  // namespace kg::gate::commands
