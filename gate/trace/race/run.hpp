// This process's part in a run under delays: the schedule that it follows, and the account that it gives.
#pragma once

#include <chrono>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/delays.hpp"

namespace kg::trace {

// A kernel's code, or a kind of call that queues work on a stream.
struct RaceTarget {
  std::uint64_t key = 0;  // the same in each process
  bool is_a_call = false;
  std::string name;
  std::string cubin;  // the file that has its line information, if any
  std::uint64_t uses = 0;
  std::map<std::uint32_t, gate::SiteKind> sites;
  std::map<std::uint32_t, std::string> callees;        // by their first offsets
  std::vector<std::span<const gate::SiteKind>> marks;  // that the device may still write
};

class RaceRun {
 public:
  explicit RaceRun(std::string folder);

  [[nodiscard]] bool is_a_survey() const { return is_a_survey_; }
  // `code` stands for the kernel's module.
  RaceTarget& kernel(std::uint64_t code, const std::string& symbol);
  RaceTarget& call(const std::string& name);
  // Counts a use. Null if the schedule has no delay for it.
  const gate::Delay* next_delay(RaceTarget& target);
  std::size_t number_of_stream(const void* stream);
  // Returns the file's name.
  [[nodiscard]] std::string save_code(std::uint64_t code, std::string_view cubin) const;

  void count_a_delay() { is_news_ |= delays_++ == 0; }
  void note_unpatched(const std::string& symbol) { is_news_ |= notes_.insert("unpatched " + symbol).second; }
  void note_a_copy_node() { is_news_ |= notes_.insert("copy-node").second; }
  void note_problem(const std::string& text) { note_at_once("problem " + text); }
  void note_refusal(const std::string& text) { note_at_once("refusal " + text); }

  // The process may end without warning, so it writes its account as it goes.
  void write_if_due();
  void write();
  // Before the memory of the marks goes.
  void forget_marks();

 private:
  void note_at_once(const std::string& line);
  RaceTarget& target(std::uint64_t key, const std::string& name, bool is_a_call);

  std::string folder_;
  bool is_a_survey_ = true;
  std::map<std::uint64_t, std::vector<gate::ScheduledDelay>> schedule_;
  std::map<std::uint64_t, RaceTarget> targets_;
  std::vector<RaceTarget*> by_first_use_;
  std::map<const void*, std::size_t> streams_;
  std::set<std::string> notes_;
  std::uint64_t delays_ = 0;
  bool is_news_ = false;
  std::chrono::steady_clock::time_point written_;
};

}  // namespace kg::trace
