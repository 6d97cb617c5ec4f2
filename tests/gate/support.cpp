#include "gate/support.hpp"

#include <fmt/format.h>

#include "explain/explain.hpp"
#include "report/report.hpp"
#include "report/sentences.hpp"

namespace support {

using namespace kg::gate;

fs::path source_path(const std::string& relative) {
  return fs::path{SOURCE_DIR} / relative;
}
fs::path built_path(const std::string& relative) {
  return fs::path{BINARY_DIR} / relative;
}
fs::path data_path(const std::string& relative) {
  return source_path("tests/gate/data") / relative;
}

Run run_of(const Times& times, const Environment& environment) {
  Run run{.file = "run.json", .environment = environment};
  for (const auto& [name, time] : times) run.benchmarks[name].runs_us = {time};
  return run;
}

std::vector<Run> five_runs_of(const Times& times, const Environment& environment) {
  std::vector<Run> runs;
  for (const double factor : {0.998, 0.999, 1.0, 1.001, 1.002}) {
    Times scaled = times;
    for (auto& [name, time] : scaled) time *= factor;
    runs.push_back(run_of(scaled, environment));
  }
  return runs;
}

Baseline baseline_of(const Times& times) {
  return record(five_runs_of(times), std::nullopt, "2030-01-01", "");
}

Policy policy_of(const std::string& json) {
  return parse_policy(json, "policy.json");
}

Run read_run(const fs::path& file) {
  return parse_run(read_in_pieces(file), file);
}

Evidence files_of(const std::optional<Baseline>& baseline, const std::vector<Run>& runs) {
  return {Question::files,
          {.today = "2030-01-15", .record_command = "RECORD", .attribute_command = "ATTRIBUTE"},
          baseline,
          {runs}};
}

Verdict verdict_on(const Evidence& evidence, const std::string& policy) {
  return explain(decide(evidence, policy_of(policy)), evidence);
}

Verdict judged(const std::optional<Baseline>& baseline, const std::vector<Run>& runs,
               const std::string& policy) {
  return verdict_on(files_of(baseline, runs), policy);
}

const Row& row_named(const Verdict& verdict, const std::string& name) {
  for (const Row& row : verdict.benchmarks) {
    if (row.name == name) return row;
  }
  throw std::out_of_range{"the verdict has no " + name};
}

std::string text_of(const Verdict& verdict) {
  return kg::gate::report::terminal(verdict, {});
}

std::string note_of(const Item& item) {
  return report::describe(item.reasons);
}

std::string next_step_of(const Verdict& verdict) {
  return report::describe(verdict.next_step());
}

std::string result_json(const Times& times) {
  std::vector<std::string> rows;
  for (const auto& [name, time] : times) {
    rows.push_back(fmt::format(R"({{"name": "{}", "real_time": {}, "time_unit": "us"}})", name, time));
  }
  return "{\n\"context\": {},\n\"benchmarks\": [\n" + join(rows, ",\n") + "\n]}\n";
}

testing::Matcher<const kg::gate::Exit&> exits(int code, const std::string& words) {
  using kg::gate::Exit;
  return AllOf(testing::Field("code", &Exit::code, testing::Optional(code)),
               testing::Field("output", &Exit::output, HasSubstr(words)));
}

CommandTest::CommandTest() {
  // Cards are locked in NVML's file, and each test has a machine of its own.
  write("driver/libnvidia-ml.so.1", bytes_if_present(built_path("fake_driver/libnvidia-ml.so.1")));
  set_machine(
      R"({"gpus": [{"name": "NVIDIA H100 80GB HBM3", "milliwatts": 700000, "processes": 0, "utilization": 0}]})");
}

std::string CommandTest::write(const std::string& name, const std::string& content) const {
  write_file(path(name), content);
  return path(name);
}

kg::gate::Exit CommandTest::shell(const std::string& line) const {
  return kg::gate::execute(
      {.arguments = {"sh", "-c", R"(cd "$HERE" && PATH="$BUILD/bin:$PATH" || exit 99; )" + line},
       .environment = {{"HERE", folder_.path()},
                       {"BUILD", BINARY_DIR},
                       {"SOURCE", SOURCE_DIR},
                       {"DATA", data_path("")},
                       {"FAKE_MACHINE", path("machine.json")},
                       {"LD_LIBRARY_PATH", path("driver") + ':' + built_path("fake_driver").string()},
                       {"KERNELGATE_LOCK_DIR", folder_.path()},
                       {"KERNELGATE_CACHE", path("cache")},
                       {"GITHUB_ACTIONS", ""},
                       {"GITLAB_CI", ""},
                       {"GIT_CONFIG_GLOBAL", "/dev/null"},
                       {"GIT_AUTHOR_NAME", "test"},
                       {"GIT_COMMITTER_NAME", "test"},
                       {"EMAIL", "test@example.invalid"}},
       .limit = std::chrono::minutes{5}});
}

}  // namespace support

std::ostream& kg::gate::operator<<(std::ostream& out, const Exit& exit) {
  return out << exit.status << ":\n" << exit.output;
}
