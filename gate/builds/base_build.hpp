// Another commit of the user's project, built like it in the cache. The user's checkout and build are only
// read.
#pragma once

#include "builds/cache.hpp"
#include "builds/options.hpp"
#include "builds/reuse.hpp"
#include "model/comparison.hpp"
#include "model/verdict.hpp"

namespace kg::gate {

// Is told the sources that differ.
using BeforeAFirstBuild = std::function<void(const Workspace&, const std::vector<std::filesystem::path>&)>;

class BaseBuild {
 public:
  // The commit has no gate to compare with, and so no earlier one has.
  class WithoutGate;

  BaseBuild(const Workspace& own, const std::string& commit, Reuse reuse = Reuse::none);

  // Builds one program, by today's name, or else all that is gated. A failure leaves nothing in the cache.
  // Throws IsolationError if the two builds do not stay apart, and otherwise Stop.
  void build(const std::string& program = "");

  // These four are known once something is built.
  [[nodiscard]] const Suite& suite() const { return suite_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& differing_sources() const { return sources_; }
  [[nodiscard]] Isolation isolation() const;
  [[nodiscard]] const BaseRecord& record() const { return record_; }

  [[nodiscard]] const Folders& folders() const { return folders_; }
  [[nodiscard]] std::string cache_name() const { return cached_.path().filename(); }

  BeforeAFirstBuild before_a_first_build;

 private:
  BaseBuild(const Workspace& own, std::string commit, Reuse reuse, CacheKey key);
  void build_once(const std::string& program, bool interrupted);
  void prepare_files(bool interrupted);
  // Gives a cached build today's inputs. Returns one that it cannot follow, or "".
  std::string renew_inputs();
  void give_other_inputs();
  void note_outside_inputs();
  void configure();
  void compile(const std::string& program);
  // Runs a step of the build, and sees what it opens.
  Exit watched(const std::function<Exit()>& step);
  void note_what_was_read(const std::set<std::filesystem::path>& opened);
  void require(const Exit& exit, const char* step) const;
  [[nodiscard]] std::string name() const { return "commit " + commit_.substr(0, 10); }

  const Workspace& own_;
  std::string commit_;
  Reuse reuse_;
  CacheKey key_;
  CachedFolder cached_;
  Folders folders_;
  BaseRecord record_;
  std::vector<std::filesystem::path> sources_;
  std::vector<std::filesystem::path> forbidden_;
  Suite suite_;
  bool was_cached_ = false;
  bool has_configured_ = false;
  std::set<std::string> built_;  // "" stands for all
};

class BaseBuild::WithoutGate : public Stop {
 public:
  using Stop::Stop;
};

}  // namespace kg::gate
