// What one side's processes must not open of the other side's.
#pragma once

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
  [[nodiscard]] IsolationError error_for(const std::filesystem::path& opened) const;

 private:
  std::string who_;
  bool is_base_ = false;
  std::vector<std::string> files_;
  std::map<std::string, std::string> derived_;
};

}  // namespace kg::gate
