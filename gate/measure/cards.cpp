#include "measure/cards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <thread>

#include "formats/json.hpp"
#include "machine/identity.hpp"
#include "model/units.hpp"
#include "support/process.hpp"

namespace kg::gate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Card, identity, cuda_level, nvml_problem, driver_mismatch, processes,
                                   utilization, sm_clock_mhz, throttle_reasons)

namespace {

constexpr const char* kMismatchRemedy =
    "Reboot the runner, or reload the NVIDIA kernel modules: the driver was upgraded under them.";

struct Probe {
  std::vector<Card> cards;
  std::string problem;
  std::string remedy =
      "Run this on a machine with that GPU, or use the host preset. nvidia-smi shows whether the driver "
      "works.";
};

Probe probe_in_child() {
  const auto limit = seconds_setting("KERNELGATE_PROBE_SECONDS", "60");
  const Exit exit = execute({.arguments = {"/proc/self/exe", "probe"}, .limit = limit});
  if (!exit.ok()) {
    return {.problem = "the query to the driver " + exit.describe(),
            .remedy = "The driver or the GPU may be hung. Check dmesg, and reboot the runner."};
  }
  const Json json = parse_json(exit.output, "the probe's output");
  Probe probe{.cards = field<std::vector<Card>>(json, "cards", {}),
              .problem = field<std::string>(json, "problem", "")};
  if (probe.problem.find("MISMATCH") != std::string::npos) probe.remedy = kMismatchRemedy;
  return probe;
}

int leading_number(const std::string& text) {
  return static_cast<int>(std::strtol(text.c_str(), nullptr, 10));
}

bool suits(const Card& card, const Suite& suite, Purpose purpose) {
  if (suite.gpu == "native" || suite.gpu == "none" || suite.gpu == gpu_key(card.identity)) return true;
  // Hopper's presets are absent: sm_90a code runs on no newer card.
  const std::map<std::string, int> capabilities{{"t4", 75}, {"a100", 80}, {"l4", 89}};
  const int capability = leading_number(value_of(card.identity, "gpu_compute_capability"));
  const bool runs_the_code =
      capabilities.contains(suite.gpu) ? capability >= capabilities.at(suite.gpu) : capability == 90;
  return purpose == Purpose::correctness && suite.allow_newer_gpu && runs_the_code;
}

void check_driver(const Card& card, const Suite& suite) {
  if (card.driver_mismatch) {
    throw Stop{Effect::undecided, "The NVIDIA driver and its libraries have different versions.",
               kMismatchRemedy};
  }
  if (card.cuda_level != 0 && card.cuda_level / 1000 < leading_number(suite.toolkit_version)) {
    throw Stop{Effect::undecided,
               fmt::format("The build uses CUDA {}, but the driver runs CUDA {}.{} at most.",
                           suite.toolkit_version, card.cuda_level / 1000, card.cuda_level % 1000 / 10),
               "Upgrade the driver, or build with an older toolkit."};
  }
}

}  // namespace

std::string probe_cards() {
  std::vector<Card> cards;
  try {
    for (const machine::Gpu& gpu : machine::visible_gpus()) {
      const machine::NvmlCard nvml{gpu.uuid};
      const machine::Clocks clocks = nvml.clocks();
      cards.push_back({.identity = machine::identity_of(gpu, nvml),
                       .cuda_level = machine::driver_cuda_level(),
                       .nvml_problem = nvml.problem(),
                       .driver_mismatch = nvml.driver_and_library_mismatch(),
                       .processes = nvml.compute_processes(),
                       .utilization = nvml.utilization_percent(),
                       .sm_clock_mhz = clocks.sm_mhz,
                       .throttle_reasons = clocks.throttle_reasons.value_or(0)});
    }
  } catch (const std::runtime_error& error) {
    return format_json({{"problem", error.what()}}, 1);
  }
  return format_json({{"cards", cards}}, 2);
}

std::vector<Card> find_cards(const Suite& suite, Purpose purpose) {
  const Probe probe = probe_in_child();
  const bool any = suite.gpu == "native" || suite.gpu == "none";
  const std::string expected = any ? "a CUDA GPU" : fmt::format("the GPU of the {} preset", suite.gpu);
  if (probe.cards.empty()) {
    throw Stop{Effect::undecided,
               fmt::format("Expected {}, found no GPU{}.", expected,
                           probe.problem.empty() ? "" : " (" + probe.problem + ')'),
               probe.remedy};
  }
  std::vector<Card> cards;
  std::vector<std::string> names;
  for (const Card& card : probe.cards) {
    names.push_back(card.name());
    // One run is about one model, so that it has one baseline.
    if (suits(card, suite, purpose) && (cards.empty() || cards.front().name() == card.name())) {
      cards.push_back(card);
    }
  }
  if (cards.empty()) {
    throw Stop{Effect::undecided, fmt::format("Expected {}, found {}.", expected, join(names)),
               suite.allow_newer_gpu && purpose == Purpose::timing
                   ? "Times need the preset's own GPU. Run only the correctness tests here: add -L "
                     "correctness to ctest."
                   : "Use that card's preset, or native. To run correctness tests on a newer card, configure "
                     "with -DKERNELGATE_ALLOW_NEWER_GPU=ON."};
  }
  check_driver(cards.front(), suite);
  return cards;
}

std::string other_users(const Card& card) {
  // NVML averages the load over up to a second. In a container the list of processes can be empty, so both
  // count.
  constexpr unsigned kIdlePercent = 5;
  constexpr int kLooks = 6;
  std::string users;
  for (int look = 0; look < kLooks; ++look) {
    if (look != 0) std::this_thread::sleep_for(std::chrono::milliseconds{300});
    const std::vector<Card> cards = probe_in_child().cards;
    const auto now = std::ranges::find(cards, card.uuid(), &Card::uuid);
    if (now == cards.end()) return "the GPU stopped answering";
    if (const unsigned processes = now->processes.value_or(0); processes != 0) {
      users = fmt::format("{} other process{} using the GPU", processes, processes == 1 ? " is" : "es are");
    } else if (const unsigned load = now->utilization.value_or(0); load > kIdlePercent) {
      users = fmt::format("something else keeps the GPU {}% busy", load);
    } else {
      return "";
    }
  }
  return users;
}

// CTest's ids allow lower case, digits and underscores, so GPU-1a-2b travels as gpu_1a_2b.
std::string resource_specification(const Suite& suite) {
  constexpr int kTestsPerCard = 4;
  Json gpus = Json::array();
  try {
    for (const Card& card : find_cards(suite, Purpose::correctness)) {
      std::string id = (card.uuid().starts_with("MIG") ? "mig" : "gpu") + card.uuid().substr(3);
      std::ranges::replace(id, '-', '_');
      gpus.push_back({{"id", id}, {"slots", kTestsPerCard}});
    }
  } catch (const Stop&) {
    gpus.push_back(
        {{"id", "none"}, {"slots", 1}});  // so that the preflight test runs, and says what is wrong
  }
  return format_json(
      {{"version", {{"major", 1}, {"minor", 0}}}, {"local", Json::array({Json{{"gpus", gpus}}})}}, 4);
}

std::optional<std::string> card_given_by_ctest() {
  const std::string share = setting("CTEST_RESOURCE_GROUP_0_GPUS");
  if (!share.starts_with("id:gpu_") && !share.starts_with("id:mig_")) return std::nullopt;
  std::string uuid = (share.starts_with("id:mig") ? "MIG" : "GPU") +
                     share.substr(0, share.find(',')).substr(std::string_view{"id:gpu"}.size());
  std::ranges::replace(uuid, '_', '-');
  return uuid;
}

}  // namespace kg::gate
