#include "model/baseline.hpp"

namespace kg::gate {

Environment Baseline::environment_of(const Entry& entry) const {
  Environment merged = entry.measured_under;
  merged.insert(environment.begin(), environment.end());
  return merged;
}

}  // namespace kg::gate
