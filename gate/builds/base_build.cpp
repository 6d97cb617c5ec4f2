#include "builds/base_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "builds/checkout.hpp"
#include "builds/configure_products.hpp"
#include "builds/derived_inputs.hpp"
#include "builds/environment.hpp"
#include "builds/isolation.hpp"
#include "builds/neighbours.hpp"
#include "builds/self_contained.hpp"
#include "builds/targets.hpp"
#include "model/text.hpp"
#include "support/git.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"
#include "support/watch.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOtherBase =
    "Name another commit, or build one yourself and give its folder to kernelgate paired --base.";

std::string digest_of(const Options& options) {
  std::string all;
  for (const auto& [name, entry] : options) all += fmt::format("{}={}\n", name, entry.value);
  return digest(all);
}

// Whatever else shapes the build, CMake reads again when it has changed, and the build tool follows.
CacheKey key_for(const Workspace& own, const std::string& commit) {
  // The build tool does not notice a compiler that was upgraded in place.
  std::string compilers = own.suite.toolkit_version + own.suite.cmake + own.suite.generator;
  for (const auto& [name, entry] : read_cache(own.folders.build())) {
    std::error_code absent;
    // One that a job unpacks into its checkout is new each time, and is followed like any other input.
    if (!matches("CMAKE_*_COMPILER", name) || own.folders.holds(entry.value)) continue;
    compilers += fmt::format("{} {}", entry.value,
                             fs::last_write_time(entry.value, absent).time_since_epoch().count());
  }
  return {{kCommitKey, commit},
          {"folders", digest(join({own.suite.source_dir, own.folders.build()}))},
          {"compilers", digest(compilers)},
          {"compilers' variables", digest(build_variables())},
          {"options", digest(own.suite.preset + digest_of(known_options(own)) +
                             (is_reuse_forbidden(own.suite) ? "whole" : ""))}};
}

std::string digest_of(const std::vector<fs::path>& sources, const Folders& folders) {
  std::string all;
  for (const fs::path& source : sources) {
    std::error_code absent;
    const fs::path file = folders.repository() / source;
    all += source.string() +
           (fs::file_size(file, absent) <= kLargestTextFile ? digest(read_file(file)) : stamp_of(file));
  }
  return digest(all);
}

// A dependency that is fetched by a branch's name moves, and the base takes its new commit when it is
// configured.
std::string fetched_commits(const Suite& suite) {
  std::set<std::string> commits;
  std::error_code absent;
  for (const fs::directory_entry& folder : fs::directory_iterator{suite.dependency_dir, absent}) {
    if (fs::exists(folder.path() / ".git", absent)) commits.insert(resolve_commit(folder, "HEAD"));
  }
  return join({commits.begin(), commits.end()});
}

// A program may keep what it has worked out from an input. A new copy has an old date, so it would not
// notice.
bool has_files_from_runs(const Folders& base, const Suite& own) {
  const RunPeriods periods{own};
  const fs::path gates = Suite{.build_dir = base.build()}.work_dir();
  bool found = false;
  const auto visit = [&](const fs::directory_entry& entry) {
    const fs::path name = entry.path().filename();
    found = found || periods.saw_creation_of(entry);
    return !found && entry.path() != gates && name != ".git" && name != "__pycache__";
  };
  walk(base.repository(), visit);
  if (!is_within(base.build(), base.repository())) walk(base.build(), visit);
  return found;
}

// Versions of an SDK are often switched by a link.
std::string stamp_behind_links(const fs::path& file) {
  std::error_code absent;
  const fs::path real = fs::canonical(file, absent);
  return real.string() + ' ' + stamp_of(real);
}

// Something other than the build may have opened the file.
class OpenedFile : public IsolationError {
 public:
  explicit OpenedFile(const IsolationError& error) : IsolationError(error) {}
};

}  // namespace

BaseBuild::BaseBuild(const Workspace& own, const std::string& commit, Reuse reuse)
    : BaseBuild(own, commit, reuse, key_for(own, commit)) {}

BaseBuild::BaseBuild(const Workspace& own, std::string commit, Reuse reuse, CacheKey key)
    : own_(own),
      commit_(std::move(commit)),
      reuse_(reuse),
      key_(std::move(key)),
      cached_(entry_name(key_)),
      folders_(own.folders.copy_in(cached_.path())) {}

void BaseBuild::build(const std::string& program) {
  if (built_.contains("") || built_.contains(program)) return;
  const auto attempt = [&](bool interrupted) {
    try {
      build_once(program, interrupted);
    } catch (const std::exception&) {
      built_.clear();
      cached_.clear();
      throw;
    }
  };
  try {
    cached_.work_alone([&](bool interrupted) {
      try {
        attempt(interrupted);
        return;
      } catch (const OpenedFile&) {
        progress(
            fmt::format("a file of the change was opened while {} was built, so it is built again", name()));
      } catch (const IsolationError&) {
        throw;
      } catch (const std::exception&) {
        if (!was_cached_) throw;
        progress(fmt::format("the cached build of {} has failed, so it is built again", name()));
      }
      attempt(false);
    });
  } catch (const Stop&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Stop{Effect::undecided,
               fmt::format("The build of {} could not be prepared: {}", name(), error.what()), kOtherBase};
  }
  cached_.evict_others();
}

void BaseBuild::build_once(const std::string& program, bool interrupted) {
  if (built_.empty()) prepare_files(interrupted);
  require_own_dependencies(own_, nullptr);
  if (!was_cached_ && before_a_first_build) std::exchange(before_a_first_build, nullptr)(own_, sources_);
  forbidden_ = files_a_build_must_not_open(own_, folders_, sources_);
  const UnchangedFiles unchanged{own_, !was_cached_};
  try {
    if (built_.empty() && !was_cached_) give_other_inputs();
    if (built_.empty()) configure();
    compile(program);
  } catch (const Stop&) {
    unchanged.require(name());
    throw;
  } catch (const Cancelled&) {
    // A newer push often stops a job, and the next one goes on from here.
    unchanged.require(name());
    if (!record_.configured_for.empty()) cached_.save(record_);
    throw;
  }
  unchanged.require(name());
  for (const auto& [input, source] : inputs_made_from(sources_, own_, folders_)) {
    if (record_.read.contains(input))
      throw used_what_the_change_made("The build of " + name(), input, source);
  }
  if (!was_cached_ || has_configured_ || !program.empty()) note_outside_inputs();
  // A tool that could not write does not always say so.
  if (has_no_room(cached_.path())) throw InputError{cache_root().string(), "the disk is full"};
  cached_.save(record_);
}

void BaseBuild::prepare_files(bool interrupted) {
  const std::optional<BaseRecord> cached = cached_.record();
  std::string miss = cached ? "" : reason_for_miss(key_);
  // Ninja knows what it finished. Make would take a half-written object for a whole one.
  if (cached && interrupted && !fs::exists(folders_.build() / "build.ninja"))
    miss = "its last build was cut short";
  was_cached_ = miss.empty();
  if (cached && miss.empty()) {
    record_ = *cached;
    cached_.forget();  // so that a kill cannot leave a record which the files no longer match
    if (const std::string input = renew_inputs(); !input.empty())
      miss = "its cached build had another " + input;
    sources_ = gate::differing_sources(own_, folders_);
    if (!record_.withheld_for.empty() && record_.withheld_for != digest_of(sources_, own_.folders))
      miss = "its cached build was given the inputs of another change";
  }
  if (!miss.empty()) {
    was_cached_ = false;
    tell(fmt::format("building {}, because {}", name(), miss));
    cached_.clear();
    record_ = {.key = key_};
    check_out(own_.folders.repository(), commit_, folders_.repository());
    own_.local.give_to(folders_, record_.given, LocalFiles::Which::essential);
    sources_ = gate::differing_sources(own_, folders_);
    record_.names_after_dots = names_after_dots(folders_.repository());
    const Neighbours neighbours{own_, folders_, record_.names_after_dots};
    neighbours.give();
    record_.neighbours = neighbours.stamps();
  }
  if (was_cached_) cached_.save(record_);
}

std::string BaseBuild::renew_inputs() {
  std::string outdated;
  const std::vector<fs::path> changed =
      own_.local.give_to(folders_, record_.given, LocalFiles::Which::all, record_.withheld);
  const bool may_hold_old_results = !changed.empty() && has_files_from_runs(folders_, own_.suite);
  for (const fs::path& input : changed) {
    record_.configured_for.clear();
    if (may_hold_old_results || record_.read.contains(input) || own_.local.shared().contains(input))
      outdated = input.lexically_relative(own_.folders.repository());
  }
  const Neighbours neighbours{own_, folders_, record_.names_after_dots};
  neighbours.link();
  if (const std::string file = neighbours.change_since(record_.neighbours); !file.empty()) outdated = file;
  // A package keeps its files' old dates, so the build tool does not see an upgrade.
  for (const auto& [file, stamp] : record_.outside) {
    if (stamp_behind_links(file) != stamp) outdated = file;
  }
  return outdated;
}

void BaseBuild::give_other_inputs() {
  const auto configure_bare = [&] { watched([&] { return configure_like(own_, folders_, {}); }); };
  const ConfigureProducts products =
      find_configure_products(own_, folders_, configure_bare, cached_.path() / "probe");
  record_.read.insert(products.made.begin(), products.made.end());
  record_.withheld = {products.withheld.begin(), products.withheld.end()};
  if (products.depends_on_the_change) record_.withheld_for = digest_of(sources_, own_.folders);
  own_.local.give_to(folders_, record_.given, LocalFiles::Which::all, record_.withheld);
}

void BaseBuild::note_outside_inputs() {
  for (const fs::path& file : BuildGraph{folders_.build()}.inputs()) {
    std::error_code absent;
    const fs::path real = fs::canonical(file, absent);
    if (fs::is_regular_file(real, absent) && !is_within(real, cached_.path()) && !own_.folders.holds(real))
      record_.outside[file] = stamp_behind_links(file);
  }
}

void BaseBuild::configure() {
  const std::vector<fs::path> new_defaults = sources_of_new_defaults(own_, sources_);
  const bool may_be_stale = !new_defaults.empty();
  std::string question = environment_digest() + digest_of(options_of(own_.folders)) +
                         digest_of(new_defaults, own_.folders) + fetched_commits(own_.suite);
  for (const auto& [input, stamp] : record_.given) question += input;
  if (record_.configured_for != digest(question)) {
    progress("configuring " + name());
    has_configured_ = true;
    record_.configured_for.clear();
    if (was_cached_) cached_.save(record_);
    const auto configure_with = [&](const Options& more) {
      return watched([&] { return configure_like(own_, folders_, more); });
    };
    Exit exit = configure_with({});
    const Options defaults = options_of(folders_);
    const auto is_the_same = [&](const auto& option) {
      return defaults.contains(option.first) && defaults.at(option.first).value == option.second.value;
    };
    record_.options.clear();
    if (!exit.ok() || may_be_stale || !std::ranges::all_of(options_of(own_.folders), is_the_same)) {
      auto [more, absent, new_values] = options_of_unknown_origin(own_, cached_.path() / "probe");
      remove_tree(cached_.path() / "probe");
      // The folder holds another value than the change's default, which is not the base's default either.
      for (const auto& option : more) {
        const std::string& key = option.first;
        const bool has_new_default = defaults.contains(key) && new_values.contains(key) &&
                                     defaults.at(key).value != new_values.at(key).value;
        if (is_the_same(option) || (may_be_stale && has_new_default)) throw keeps_an_old_default(own_, key);
      }
      std::erase_if(absent, is_the_same);
      more.merge(absent);
      for (const auto& [option, entry] : more) record_.options.insert(option);
      if (!more.empty()) exit = configure_with(more);
    }
    require(exit, "configuring");
    record_.configured_for = digest(question);
  }
  if (!fs::exists(Suite{.build_dir = folders_.build()}.manifest()))
    throw WithoutGate{Effect::undecided, fmt::format("KernelGate is not used yet in {}.", name()),
                      "Compare with a later commit."};
  suite_ = read_base_suite(folders_.build(), own_.suite);
  require_own_dependencies(own_, &suite_);
}

void BaseBuild::compile(const std::string& program) {
  const BuildGraph graph{folders_.build()};
  require_own_outputs(own_, suite_, graph, name());
  const ReusedObjects reused{own_, folders_, graph, sources_, reuse_};
  const Command how{.environment = {{"KERNELGATE_COMMIT", commit_}},
                    .inherited = moved_environment(own_.folders, folders_)};
  const auto make = [&](const std::vector<std::string>& targets) {
    if (!was_cached_) progress("compiling " + name());
    require(watched([&] { return build_targets(suite_, targets, how); }), "building");
  };
  const Program* counterpart = suite_.find_program(program);
  if (!program.empty() && (counterpart == nullptr || graph.step_for(counterpart->target) != nullptr)) {
    if (counterpart != nullptr) make({counterpart->target});
    built_.insert(program);
    // Any other program may load, read or start what the rest of the build makes.
    if (counterpart == nullptr || SelfContained{graph, folders_}.objection(counterpart->target).empty())
      return;
  }
  make({});
  if (const std::vector<std::string> more = targets_outside_all(suite_); !more.empty()) make(more);
  built_.insert("");
}

Exit BaseBuild::watched(const std::function<Exit()>& step) {
  std::vector<fs::path> files = forbidden_;
  for (const auto& [input, stamp] : record_.given) files.emplace_back(own_.folders.moved(input, folders_));
  Watch watch{files};
  const auto check = [&] {
    for (const fs::path& file : forbidden_) {
      if (watch.opened().contains(file))
        throw OpenedFile{opened_the_changes_file("The build of " + name(), file)};
    }
    note_what_was_read(watch.opened());
  };
  try {
    Exit exit = step();
    check();
    return exit;
  } catch (const Cancelled&) {
    check();
    throw;
  }
}

void BaseBuild::note_what_was_read(const std::set<fs::path>& opened) {
  std::erase_if(record_.given, [&](const auto& item) {
    const fs::path copy = own_.folders.moved(item.first, folders_);
    std::error_code absent;
    if (!fs::is_regular_file(fs::symlink_status(copy, absent))) return false;
    // One that the build has written over is its own from now on.
    if (!is_untouched_copy(copy)) return true;
    if (opened.contains(copy)) record_.read.insert(item.first);
    return false;
  });
}

Isolation BaseBuild::isolation() const {
  return isolation_between(own_, folders_, sources_);
}

void BaseBuild::require(const Exit& exit, const char* step) const {
  if (exit.ok()) return;
  std::vector<std::string> untracked;
  for (const fs::path& file : own_.local.added())
    untracked.push_back(file.lexically_relative(own_.folders.repository()));
  throw Stop{Effect::undecided,
             fmt::format("While {} {}, cmake {}{}", step, name(), exit.describe_errors(),
                         untracked.empty()
                             ? ""
                             : "\nIt was not given these files, which git neither tracks nor ignores: " +
                                   shortened(join(untracked), 300)),
             kOtherBase};
}

}  // namespace kg::gate
