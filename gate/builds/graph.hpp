// What a build makes, and from what: its steps, with the headers that the compiler reported. Only Ninja
// records that, so the graph of another generator's build is empty.
#pragma once

#include <set>
#include <unordered_map>

#include "builds/folders.hpp"
#include "formats/ninja.hpp"

namespace kg::gate {

// What builds/reuse puts into a base's compile commands. The graph shows them without it.
inline constexpr std::string_view kReadsAScript = "[ ! -e $out.reuse ] || . $out.reuse; ";
inline constexpr std::string_view kScriptsFlags = " $$kernelgate_flags";

class BuildGraph {
 public:
  explicit BuildGraph(const std::filesystem::path& build_dir);

  [[nodiscard]] bool empty() const { return file_.steps.empty(); }
  [[nodiscard]] const std::vector<NinjaStep>& steps() const { return file_.steps; }
  // The step that makes a target or a file. Null for a source.
  [[nodiscard]] const NinjaStep* step_for(const std::string& name) const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  // Its rule's command, and the content of its response file.
  [[nodiscard]] std::string command_of(const NinjaStep& step) const;
  // Null if none were reported, as before it is built.
  [[nodiscard]] const std::vector<const std::string*>* headers_of(const NinjaStep& step) const;

  // The compiler's and linker's steps behind a target, as far back as the sources and the generated files.
  [[nodiscard]] std::vector<const NinjaStep*> steps_behind(const std::string& target) const;
  // All that building the target builds.
  [[nodiscard]] std::set<const NinjaStep*> steps_run_for(const std::string& target) const;

  [[nodiscard]] std::set<std::filesystem::path> outputs() const;
  // The paths in the project's own commands, which may read or write them.
  [[nodiscard]] std::set<std::filesystem::path> named_by_custom_steps() const;
  // The files that these steps read.
  [[nodiscard]] std::set<std::filesystem::path> inputs(const std::vector<const NinjaStep*>& steps) const;
  [[nodiscard]] std::set<std::filesystem::path> inputs() const;

 private:
  void read_headers() const;

  std::filesystem::path build_dir_;
  NinjaFile file_;
  std::unordered_map<std::string, std::size_t> makers_;  // by the name and by the whole path of each output
  // These take a call of Ninja, so they are read when they are first needed.
  mutable std::optional<std::unordered_map<std::string, std::vector<const std::string*>>> headers_;
  mutable std::set<std::string> header_names_;
};

// The graph's outputs and the gated programs, which are known under any generator.
std::set<std::filesystem::path> built_files(const Suite& suite, const BuildGraph& graph);

// The bytes of a compile step's output. "" if that is missing or too large.
std::string object_of(const NinjaStep& step, const BuildGraph& graph);

bool is_compile_step(const NinjaStep& step);
// Also one that makes an archive, or a library's symbolic link.
bool is_link_step(const NinjaStep& step);
// A name for its inputs.
bool is_phony(const NinjaStep& step);

}  // namespace kg::gate
