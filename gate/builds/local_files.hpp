// The files of a checkout that are in no commit. Some are inputs, such as data, a toolchain or an installed
// dependency, which another commit needs too. The others are the build's outputs, or are part of the change.
#pragma once

#include "builds/graph.hpp"
#include "builds/run_periods.hpp"

namespace kg::gate {

// Its size and time, or where it leads.
std::string stamp_of(const std::filesystem::path& file);

void date_as_a_copy(const std::filesystem::path& file);
// Whether it is a copy of an input, which nothing has written since.
bool is_untouched_copy(const std::filesystem::path& file);

// Calls `visit` for `path`, and for what is in each folder for which it returns true. Links are not followed.
void walk(const std::filesystem::path& path,
          const std::function<bool(const std::filesystem::directory_entry&)>& visit);

// A Python or conda environment.
bool is_python_environment(const std::filesystem::path& folder);

// Whether it starts as an object, a library or a program does.
bool is_compiled(const std::filesystem::path& file);

inline constexpr std::uintmax_t kLargestCopiedFile = std::uintmax_t{64} << 20U;
// Of the copies, only a file up to this size is searched for paths.
inline constexpr std::uintmax_t kLargestTextFile = std::uintmax_t{1} << 20U;

class LocalFiles {
 public:
  LocalFiles(const Suite& suite, const Folders& folders, const BuildGraph& graph);

  // What a copy holds, by the originals' paths: their sizes and times, or that they are links.
  using Stamps = std::map<std::string, std::string>;

  enum class Which : std::uint8_t { all, essential };

  // Gives `other` the inputs, and takes away those that are gone. A file that `other` has of its own stays.
  // Returns the inputs in `given` whose content is no longer the same.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<std::filesystem::path> give_to(const Folders& other, Stamps& given, Which which = Which::all,
                                             const std::set<std::string>& withheld = {}) const;
  // Whether the user has plainly provided it: it is a toolchain, a preset, the active Python, or a file that
  // an option names.
  [[nodiscard]] bool is_essential(const std::filesystem::path& input) const;

  [[nodiscard]] const std::set<std::filesystem::path>& copied() const { return copied_; }
  // The inputs that are too large to copy, or cannot be moved. Another build gets a link to each.
  [[nodiscard]] const std::set<std::filesystem::path>& shared() const { return shared_; }
  [[nodiscard]] const std::set<std::filesystem::path>& outputs() const { return outputs_; }
  // The untracked files that are part of the change.
  [[nodiscard]] const std::vector<std::filesystem::path>& added() const { return added_; }
  // For copying.
  [[nodiscard]] bool is_too_large(const std::filesystem::path& folder) const;

 private:
  void add_inputs_in_build();
  void add_user_presets();
  void add_untracked();
  void add_essential(const std::filesystem::path& path);
  void add_input(const std::filesystem::path& path);
  [[nodiscard]] bool is_left_out(const std::filesystem::path& path) const;
  [[nodiscard]] bool holds_ours(const std::filesystem::path& folder) const;
  // Returns whether its content changed.
  [[nodiscard]] bool copy(const std::filesystem::path& original, const Folders& other) const;

  const Suite& suite_;
  const Folders& folders_;
  std::filesystem::path cache_;
  std::filesystem::path periods_folder_ = run_periods_folder();
  RunPeriods periods_{suite_};
  std::set<std::filesystem::path> outputs_;
  std::set<std::filesystem::path> copied_;
  std::set<std::filesystem::path> shared_;
  std::set<std::filesystem::path> followed_;  // links that lead outside, whose folders are copied
  std::set<std::filesystem::path> essential_;
  std::set<std::filesystem::path> made_by_runs_;
  std::vector<std::filesystem::path> added_;
};

}  // namespace kg::gate
