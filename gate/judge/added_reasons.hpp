// The reasons that a change adds to a file's history. One that was there before explains an earlier change.
#pragma once

#include <functional>

#include "model/baseline.hpp"
#include "model/resources.hpp"

namespace kg::gate {

// Each answer is the latest reason that names that benchmark or kernel, or "". It refers to `after`.
class AddedReasons {
 public:
  AddedReasons(const std::vector<Acceptance>& before, const std::vector<Acceptance>& after);
  AddedReasons(const std::vector<ResourceChange>& before, const std::vector<ResourceChange>& after);

  // Of those that were recorded with a time for which `is_enough` holds.
  [[nodiscard]] std::string for_time(const std::string& name,
                                     const std::function<bool(double accepted_us)>& is_enough) const;
  [[nodiscard]] std::string for_removal(const std::string& name) const;
  [[nodiscard]] std::string for_time_or_removal(const std::string& name) const;
  // A benchmark's counters, or a kernel's resources.
  [[nodiscard]] std::string for_worse_counts(const std::string& name) const;

 private:
  struct Reasons {
    std::vector<std::pair<double, std::string_view>> times;  // oldest first
    std::string_view removal;
    std::string_view time_or_removal;
    std::string_view worse_counts;
  };
  [[nodiscard]] const Reasons& of(const std::string& name) const;

  std::map<std::string_view, Reasons> by_name_;
};

}  // namespace kg::gate
