// What one side's processes must not open of the other side's.
#pragma once

#include "measure/cards/company.hpp"
#include "model/comparison.hpp"
#include "model/verdict.hpp"
#include "support/watch.hpp"

namespace kg::gate {

class Guard {
 public:
  Guard() = default;
  static Guard of_base(const Isolation& isolation, const std::string& program);
  static Guard of_change(const Isolation& isolation, const std::string& program);

  [[nodiscard]] Watch watch() const;
  [[nodiscard]] bool forbids_any(const std::set<std::string>& files) const;
  // Calls `run`, which runs one process of this side and no other. Throws IsolationError if that opens a file
  // of the other side's. `has_been_clean` says that an earlier process did not.
  void run_alone(bool has_been_clean, const std::function<void()>& run) const;

  Company* company = nullptr;  // the programs on other cards, if there are any

 private:
  // Returns such a file that was opened, or nothing.
  [[nodiscard]] std::filesystem::path opened_by(const std::function<void()>& run) const;
  [[nodiscard]] IsolationError error_for(const std::filesystem::path& opened) const;

  std::string who_;
  bool is_base_ = false;
  std::vector<std::string> files_;
  std::map<std::string, std::string> derived_;
};

}  // namespace kg::gate
