// The libFuzzer target, built by ci/fuzz.sh. The unit tests run it on seeded mutations.
#include "gate/fuzz/readers.hpp"

#include <sstream>
#include "baselines/record.hpp"
#include "formats/baseline.hpp"
#include "formats/cmake_cache.hpp"
#include "formats/ctest.hpp"
#include "formats/ncu.hpp"
#include "formats/nvdisasm.hpp"
#include "formats/policy.hpp"
#include "formats/resources.hpp"
#include "formats/result.hpp"
#include "formats/verdict.hpp"
#include "judge/decide.hpp"
#include "machine/cubin.hpp"
#include "model/error.hpp"
#include "model/tool_output.hpp"
#include "report/report.hpp"

namespace {

using namespace kg::gate;

void render(const Verdict& verdict) {
  for (const auto format : {format_verdict, kg::gate::report::markdown, kg::gate::report::junit,
                            kg::gate::report::html, kg::gate::report::annotations}) {
    format(verdict);
  }
  kg::gate::report::terminal(verdict, {});
}

void as_result(const std::string& bytes) {
  const std::vector<Run> runs{parse_run(bytes, "result")};
  const Verdict alone = decide({Question::files, {.card_has_baselines = true}, std::nullopt, {runs}}, {});
  render(alone);
  if (alone.effect() != Effect::pass) return;
  try {
    const Verdict against_itself =
        decide({Question::files,
                {},
                parse_baseline(format_baseline(record(runs, std::nullopt, "", "")), "baseline"),
                {runs}},
               {});
    if (against_itself.effect() == Effect::fail) {
      throw std::logic_error{"a run fails against its own baseline"};
    }
  } catch (const InputError& error) {
    throw std::logic_error{std::string{"a recorded baseline does not open: "} + error.what()};
  }
}

void as_baseline(const std::string& bytes) {
  const Baseline baseline = parse_baseline(bytes, "baseline");
  Run run;
  for (const auto& [name, entry] : baseline.benchmarks) run.benchmarks[name].runs_us = {100};
  render(decide({Question::files, {}, baseline, {{run}}}, {}));
}

void as_policy(const std::string& bytes) {
  static_cast<void>(parse_policy(bytes, "policy").unmatched({"a/b"}));
}
void as_verdict(const std::string& bytes) {
  render(parse_verdict(bytes, "verdict"));
}
void as_resources(const std::string& bytes) {
  format_resources(parse_resources(bytes, "resources"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes{data, data + size};
  parse_ptxas_log(bytes);
  parse_nvlink_log(bytes);
  parse_listing(bytes);
  lines_that_matter(bytes);
  std::istringstream log{bytes};
  parse_test_logs(log, bytes, bytes);
  parse_cmake_cache(bytes);
  parse_profile(bytes);
  kg::machine::kernels_in(bytes);
  for (const auto read : {as_result, as_baseline, as_policy, as_verdict, as_resources}) {
    try {
      read(bytes);
    } catch (const InputError&) {
      continue;  // a clear refusal is a right answer
    }
  }
  return 0;
}
