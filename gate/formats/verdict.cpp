#include "model/verdict.hpp"
#include "formats/json.hpp"

namespace kg::gate {

// A word that is not listed reads as the first, so a damaged file cannot pass.
// NOLINTBEGIN(modernize-avoid-c-arrays,modernize-type-traits): the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Effect, {{Effect::invalid, "invalid"},
                                      {Effect::fail, "fail"},
                                      {Effect::undecided, "undecided"},
                                      {Effect::pass, "pass"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::error, "error"},
                                      {Status::missing, "missing"},
                                      {Status::slower, "slower"},
                                      {Status::undecided, "undecided"},
                                      {Status::skipped, "skipped"},
                                      {Status::added, "new"},
                                      {Status::faster, "faster"},
                                      {Status::ok, "ok"}})
// NOLINTEND(modernize-avoid-c-arrays,modernize-type-traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Item, effect, note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cause, kernel, what, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AcceptedTime, date, driver, reason, time_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, name, effect, note, gpu, program, status, baseline_us, new_us, ratio,
                                   environment_ratio, tolerance, margin, detectable, drift, baseline_runs_us,
                                   new_runs_us, source, counters, causes, history, gated, disturbed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleRow, name, effect, note, gpu, program, status, benchmark, against,
                                   ratio, margin, at_least, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestRow, name, effect, note, gpu, program, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, effect, note, gpu, program, for_reviewers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup, gpu, program, measured, baseline)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, benchmarks, rules, tests, findings, steps, setups, partial)

std::string format_verdict(const Verdict& verdict) {
  Json document = verdict;
  document["format"] = kVerdictFormat;
  document["kind"] = "verdict";
  document["verdict"] = name_of(verdict.effect());
  document["exit_code"] = exit_code(verdict.effect());
  document["next"] = verdict.next_step();
  return format_json(document, 2);
}

Verdict parse_verdict(std::string bytes, const std::string& file) {
  const Json document = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format(document, "verdict", kVerdictFormat);
    return document.get<Verdict>();
  });
}

}  // namespace kg::gate
