#include <fmt/format.h>

#include "commands/options.hpp"
#include "commands/publish.hpp"
#include "history/bisection.hpp"
#include "history/commit_pairs.hpp"
#include "model/units.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"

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
      tell(fmt::format("{} lies on a merged branch, so the search starts at {}, where that branch left",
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
    const Reasons loss{{Why::loss_between_commits, pairs.benchmark(), Factor{found.ratio}}};
    const Reason read_it{Why::read_the_change, commits[found.good].substr(0, 10),
                         commits[found.bad].substr(0, 10)};
    const bool is_one_commit = found.result == Bisection::Result::culprit;
    const std::string good = title(found.good);
    const std::string bad = title(found.bad);
    const Factor step{found.suspects_ratio};

    Verdict verdict;
    if (pairs.hangs()) {
      verdict.add_finding(Effect::pass,
                          is_one_commit ? Reason{Why::hang_has_a_culprit, pairs.benchmark(), bad}
                                        : Reason{Why::hang_began_in_a_range, pairs.benchmark(), good, bad},
                          read_it);
    } else if (found.result == Bisection::Result::no_slowdown) {
      verdict.add_finding(Effect::undecided, {Why::loss_is_noise, loss}, Why::name_other_commits);
    } else if (found.result == Bisection::Result::spread) {
      verdict.add_finding(Effect::pass, {Why::loss_is_spread, loss, good, bad, title(found.suspect), step},
                          Why::bisect_parts);
    } else {
      verdict.benchmarks = pairs.judge(found.good, found.bad).benchmarks;
      std::erase_if(verdict.benchmarks, [&](const Row& row) { return row.name != pairs.benchmark(); });
      verdict.add_finding(Effect::pass,
                          is_one_commit ? Reason{Why::loss_has_a_culprit, loss, bad, step}
                                        : Reason{Why::loss_among_broken_commits, loss, step, good, bad},
                          read_it);
    }
    for (const auto& [commit, why] : pairs.broken())
      verdict.add_finding(Effect::pass, {Why::stepped_round, commit.substr(0, 10), shortened(why, 1000)});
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
