#include "builds/reuse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <span>

#include "builds/fingerprints.hpp"
#include "builds/self_contained.hpp"
#include "builds/targets.hpp"
#include "machine/objects.hpp"
#include "model/text.hpp"
#include "support/process.hpp"

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

fs::path mark_of(const Suite& suite) {
  return suite.work_dir() / "no-reuse";
}

bool is_of_a_known_language(const std::string& rule) {
  return rule.starts_with("C_COMPILER__") || rule.starts_with("CXX_COMPILER__") ||
         rule.starts_with("CUDA_COMPILER__");
}

// CMake writes the rules anew each time that it runs. Ninja compiles again if a command changes, so they are
// edited whether or not anything is reused.
void let_rules_read_scripts(const fs::path& build) {
  const fs::path file = build / "CMakeFiles/rules.ninja";
  const std::string before = bytes_if_present(file);
  if (before.empty() || before.find(kReadsAScript) != std::string::npos) return;
  constexpr std::string_view kCommand = "  command = ";
  std::string rules;
  std::string rule;
  for (std::string line : lines_of(before)) {
    if (line.starts_with("rule ")) rule = line.substr(5);
    if (is_of_a_known_language(rule) && line.starts_with(kCommand)) {
      line.insert(kCommand.size(), kReadsAScript);
      boost::replace_first(line, " -MD ", std::string{kScriptsFlags} + " -MD ");
    }
    rules += line + '\n';
  }
  write_file(file, rules);
}

// These make further files, or read some that they do not report.
bool makes_only_its_object(const NinjaStep& step, const std::string& command) {
  constexpr std::array kFlags{"-keep",    "-save-temps", "split-dwarf", "coverage",      "-fprofile",
                              "-fmodule", "pch",         "-fplugin",    "-fstack-usage", "__run_co_compile"};
  return step.outputs.size() == 1 && step.outputs.front().ends_with(".o") &&
         step.variables.contains("DEP_FILE") && std::ranges::none_of(kFlags, [&](const char* flag) {
           return command.find(flag) != std::string::npos;
         });
}

// "" where the compiler, the shell or nvcc could not take it.
std::string flags_to_spell_like(const Workspace& own, const Folders& base, const char* before_each) {
  std::string flags;
  // The last that fits wins, and a build mostly lies in its repository.
  for (const auto& [theirs, ours] :
       {std::pair{base.repository().string(), own.folders.unmarked(std::string{kRepositoryMark})},
        {base.build().string(), own.folders.unmarked(std::string{kBuildMark})}}) {
    if (shell_word(theirs + ours) != theirs + ours ||
        (theirs + ours).find_first_of(",=") != std::string::npos)
      return "";
    flags += fmt::format(" {}-fmacro-prefix-map={}={}", before_each, theirs, ours);
  }
  return flags;
}

// The flags for each kind of rule.
std::map<std::string, std::string> spelling_flags(const Workspace& own, const Folders& base) {
  CmakeCache cache = read_cache(own.folders.build());
  const auto takes_it = [&](const char* compiler) {
    return execute({.arguments = {cache[compiler].value, "-fmacro-prefix-map=a=b", "-E", "-xc", "/dev/null"}})
        .ok();
  };
  std::map<std::string, std::string> flags;
  if (takes_it("CMAKE_C_COMPILER")) flags["C"] = flags_to_spell_like(own, base, "");
  if (!takes_it("CMAKE_CXX_COMPILER")) return flags;
  flags["CXX"] = flags_to_spell_like(own, base, "");
  flags["CUDA"] = flags_to_spell_like(
      own, base, cache["CMAKE_CUDA_COMPILER"].value.ends_with("nvcc") ? "-Xcompiler=" : "");
  return flags;
}

// By the files' paths. One that cannot be read has none.
std::map<std::string, std::string> checksums_of(const std::set<std::string>& files) {
  constexpr std::size_t kFilesAtOnce = 500;
  constexpr std::size_t kDigits = 64;
  const std::vector<std::string> all{files.begin(), files.end()};
  std::map<std::string, std::string> sums;
  for (std::size_t first = 0; first < all.size(); first += kFilesAtOnce) {
    Command command{.arguments = {"sha256sum"}, .limit = std::chrono::minutes{10}, .output = Output::data};
    std::ranges::copy(std::span{all}.subspan(first, std::min(kFilesAtOnce, all.size() - first)),
                      std::back_inserter(command.arguments));
    for (const std::string& line : lines_of(execute(command).output))
      sums[line.substr(std::min(line.size(), kDigits + 2))] = line.substr(0, kDigits);
  }
  return sums;
}

std::string as_a_dependency(std::string file) {
  for (const auto& [sign, escaped] : {std::pair{" ", "\\ "}, {"#", "\\#"}, {"$", "$$"}})
    boost::replace_all(file, sign, escaped);
  return ' ' + file;
}

// A file that only the base has may come first on an include path.
std::set<std::string> names_only_in(const Folders& base, const BuildGraph& graph, const Folders& own) {
  std::set<fs::path> files = graph.outputs();
  std::ranges::move(files_in(base.build()), std::inserter(files, files.end()));
  std::set<std::string> names;
  for (const fs::path& file : files) {
    if (std::error_code absent; !fs::exists(base.moved(file, own), absent)) names.insert(file.filename());
  }
  return names;
}

// A unity build's source only includes others, by their whole paths.
bool joins_the_same_sources(const fs::path& file, const Folders& own, const Folders& base) {
  return matches("*.dir/Unity/unity_*", file.string()) &&
         own.marked(read_file(file)) == base.marked(bytes_if_present(own.moved(file, base)));
}

struct Offer {
  const NinjaStep* own;
  const NinjaStep* base;
  std::vector<std::string> files;  // that went into the change's object; none if it cannot be reused
};

class Planner {
 public:
  Planner(const Workspace& own, const Folders& base, const BuildGraph& graph,
          const std::vector<fs::path>& sources)
      : own_(own), base_(base), graph_(graph), one_sided_(one_sided_names(sources, own.folders, base)) {
    one_sided_.merge(names_only_in(base, graph, own.folders));
    for (const fs::path& source : sources) differing_.insert(own.folders.repository() / source);
  }

  // Its inputs by their whole paths, unless the base's are already known to differ.
  std::vector<std::string> inputs_to_compare(const NinjaStep& step, const NinjaStep& bases) {
    const std::string command = now_.command_of(step);
    if (command != before_.command_of(bases) || !makes_only_its_object(step, command) || !now_.of_step(step))
      return {};
    std::vector<std::string> files;
    for (const std::string& name : now_.files_of(step)) {
      const fs::path file = own_.graph.path_of(name);
      if (differing_.contains(own_.folders.real(file)) || one_sided_.contains(file.filename()) ||
          name.find_first_of("\\\n") != std::string::npos)
        return {};
      files.push_back(file);
    }
    return files;
  }

 private:
  const Workspace& own_;
  const Folders& base_;
  const BuildGraph& graph_;
  std::set<std::string> one_sided_;
  std::set<fs::path> differing_;
  Fingerprints now_{own_.graph, own_.folders, one_sided_};
  Fingerprints before_{graph_, base_, one_sided_};
};

bool names_the_checkout(const NinjaStep& step, const Workspace& own) {
  const std::string bytes = object_of(step, own.graph);
  return std::ranges::any_of(std::array{kRepositoryMark, kBuildMark}, [&](std::string_view mark) {
    return machine::holds_text(bytes, own.folders.unmarked(std::string{mark}));
  });
}

// For the base's objects that are still to be compiled.
std::vector<Offer> find_offers(const Workspace& own, const Folders& base, const BuildGraph& graph,
                               const std::vector<fs::path>& sources, Reuse reuse) {
  std::vector<Offer> offers;
  std::vector<std::string> objects;
  for (const NinjaStep& step : own.graph.steps()) {
    if (!is_of_a_known_language(step.rule) || !step.outputs.front().ends_with(".o")) continue;
    const fs::path object = own.graph.path_of(step.outputs.front());
    const NinjaStep* bases = graph.step_for(own.folders.moved(object, base));
    if (bases == nullptr || fs::exists(graph.path_of(bases->outputs.front())) || !fs::exists(object))
      continue;
    offers.push_back({&step, bases, {}});
    if (names_the_checkout(step, own)) objects.push_back(step.outputs.front());
  }
  if (offers.empty()) return {};
  const std::set<std::string> readers =
      SelfContained{own.graph, own.folders}.those_that_may_open_files(objects);
  std::erase_if(offers, [&](const Offer& offer) { return readers.contains(offer.own->outputs.front()); });
  Planner planner{own, base, graph, sources};
  const std::set<const NinjaStep*> current = current_steps(own.suite, own.graph, reuse == Reuse::all);
  for (Offer& offer : offers) {
    if (current.contains(offer.own)) offer.files = planner.inputs_to_compare(*offer.own, *offer.base);
  }
  return offers;
}

}  // namespace

ReusedObjects::ReusedObjects(const Workspace& own, const Folders& base, const BuildGraph& graph,
                             const std::vector<fs::path>& sources, Reuse reuse) {
  let_rules_read_scripts(base.build());
  if (reuse == Reuse::none || is_reuse_forbidden(own.suite)) return;
  const std::vector<Offer> offers = find_offers(own, base, graph, sources, reuse);
  if (offers.empty()) return;
  std::map<std::string, std::string> moved;  // each input's place in the base
  std::set<std::string> to_compare;
  for (const Offer& offer : offers) {
    for (const std::string& file : offer.files) {
      if (moved.contains(file)) continue;
      moved[file] = own.folders.moved(file, base);
      if (moved[file] != file && !joins_the_same_sources(file, own.folders, base)) to_compare.insert(file);
    }
  }
  std::map<std::string, std::string> sums = checksums_of(to_compare);
  std::map<std::string, std::string> flags = spelling_flags(own, base);
  for (const Offer& offer : offers) {
    const std::string object = graph.path_of(offer.base->outputs.front());
    const std::string& rule = offer.base->rule;
    std::string script = fmt::format("kernelgate_flags='{}'\n", flags[rule.substr(0, rule.find('_'))]);
    if (!offer.files.empty()) {
      const fs::path& folder = offered_.emplace_back(object + ".offered");
      std::string checks;
      std::string dependencies = "object:";
      for (const std::string& file : offer.files) {
        if (to_compare.contains(file)) checks += fmt::format("{:0<64}  {}\n", sums[file], moved.at(file));
      }
      for (const std::string* header : *own.graph.headers_of(*offer.own))
        dependencies += as_a_dependency(moved.at(own.graph.path_of(*header)));
      write_file(folder / "checks", checks);
      write_file(folder / "dependencies", dependencies + '\n');
      const std::string own_object = own.graph.path_of(offer.own->outputs.front());
      fs::copy_file(own_object, folder / "object", fs::copy_options::overwrite_existing);
      // What the resource gate's launcher has kept.
      if (fs::exists(own_object + ".ptxas")) write_file(object + ".ptxas", read_file(own_object + ".ptxas"));
      script += fmt::format(
          "sha256sum --status --check {0}/checks 2>/dev/null && mv {0}/dependencies {1} && mv {0}/object {2} "
          "&& "
          "touch {2} && exit\n",
          shell_word(folder), shell_word(offer.base->variables.at("DEP_FILE")), shell_word(object));
    }
    write_file(object + ".reuse", script);
  }
}

ReusedObjects::~ReusedObjects() {
  std::error_code ignored;
  for (const fs::path& folder : offered_) fs::remove_all(folder, ignored);
}

void forbid_reuse(const Suite& suite) {
  write_file(mark_of(suite), "");
}

bool is_reuse_forbidden(const Suite& suite) {
  return fs::exists(mark_of(suite));
}

}  // namespace kg::gate
