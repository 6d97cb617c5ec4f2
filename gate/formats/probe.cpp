#include "formats/probe.hpp"

#include "formats/json.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Card, identity, cuda_level, nvml_problem, driver_mismatch, processes,
                                   utilization, sm_clock_mhz, throttle_reasons, exclusive, sleeps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, cards, problem)

std::string format_probe(const Probe& probe) {
  return format_json(probe, 2);
}

Probe parse_probe(std::string bytes) {
  // A library that the driver loads may print too.
  if (!bytes.starts_with('{')) bytes.erase(0, bytes.find("\n{"));
  bytes.erase(bytes.rfind("\n}") + 2);
  return parse_json(std::move(bytes), "the probe's output").get<Probe>();
}

}  // namespace kg::gate
