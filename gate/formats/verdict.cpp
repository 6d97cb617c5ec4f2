#include "formats/verdict.hpp"

#include "formats/changed_kernel.hpp"
#include "formats/json.hpp"
#include "report/sentences.hpp"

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
NLOHMANN_JSON_SERIALIZE_ENUM(RuleStatus, {{RuleStatus::missing, "missing"},
                                          {RuleStatus::broken, "broken"},
                                          {RuleStatus::undecided, "undecided"},
                                          {RuleStatus::skipped, "skipped"},
                                          {RuleStatus::reported, "reported"},
                                          {RuleStatus::holds, "holds"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::not_run, "not run"},
                                       {Outcome::failed, "failed"},
                                       {Outcome::checked, "checked"},
                                       {Outcome::skipped, "declared skip"},
                                       {Outcome::unchanged, "unchanged"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Reference, {{Reference::baseline, "baseline"},
                                         {Reference::base, "base"},
                                         {Reference::baselines_commit, "baseline's commit"}})
// NOLINTEND(modernize-avoid-c-arrays,modernize-type-traits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cause, kernel, what, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, part, before_us, after_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, group, what, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, kernel, place, source, shares, figures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AcceptedTime, date, driver, reason, time_us)

// As the library's own macro, but an item also has a "note": its reasons in words.
#define KG_DEFINE_ITEM(Type, ...)                                              \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {           \
    nlohmann_json_j["note"] = report::describe(nlohmann_json_t.reasons);       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {         \
    nlohmann_json_t.reasons = quoting(nlohmann_json_j.at("note"));             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }

KG_DEFINE_ITEM(Item, effect)
KG_DEFINE_ITEM(Row, name, effect, gpu, program, status, baseline_us, new_us, ratio, environment_ratio,
               tolerance, margin, detectable, drift, baseline_runs_us, new_runs_us, source, counters, causes,
               history, gated, disturbed)
KG_DEFINE_ITEM(RuleRow, name, effect, gpu, program, status, benchmark, against, ratio, margin, at_least,
               place)
KG_DEFINE_ITEM(BudgetRow, name, effect, gpu, program, status, benchmark, counter, lower_is_better,
               is_relative, value, bound, reference, causes, place)
KG_DEFINE_ITEM(Unchecked, name, gpu)
KG_DEFINE_ITEM(Finding, effect, gpu, program, for_reviewers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup, gpu, program, measured, baseline)

// NOLINTBEGIN(misc-use-internal-linkage): the library finds them by their argument
void to_json(Json& json, const TestRow& test) {
  json = {{"name", test.name},       {"effect", test.effect},   {"gpu", test.gpu},
          {"program", test.program}, {"skipped", test.skipped}, {"note", report::describe(test.reasons)}};
  if (test.is_the_sanitizers) json["sanitizer"] = true;
  if (!test.place.empty()) json["place"] = test.place;
}

void from_json(const Json& json, TestRow& test) {
  test = {{json.at("name"), json.at("effect"), quoting(json.at("note")), json.at("gpu"), json.at("program")},
          json.at("skipped"),
          json.value("sanitizer", false),
          json.value("place", "")};
}

void to_json(Json& json, const Planned& planned) {
  json = {{"name", planned.name}, {"fate", planned.outcome}, {"gpu", planned.gpu}};
}

void from_json(const Json& json, Planned& planned) {
  planned = {json.at("name"), json.at("fate"), json.at("gpu")};
}
// NOLINTEND(misc-use-internal-linkage)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, benchmarks, rules, tests, findings, steps, setups)

namespace {

// Format 2 adds budgets, which an older reader must not pass over.
constexpr int kVerdictFormat = 2;

}  // namespace

std::string format_verdict(const Verdict& verdict) {
  Json others{{"format", kVerdictFormat},
              {"kind", "verdict"},
              {"verdict", name_of(verdict.effect())},
              {"exit_code", exit_code(verdict.effect())},
              {"next", report::describe(verdict.next_step())},
              {"partial", verdict.partial()},
              {"rules", verdict.rules},
              {"budgets", verdict.budgets},
              {"tests", verdict.tests},
              {"findings", verdict.findings},
              {"steps", verdict.steps},
              {"setups", verdict.setups},
              {"plan", verdict.accounts()},
              {"runners", verdict.runners},
              {"commits", verdict.commits}};
  if (!verdict.unchecked.empty()) others["unchecked"] = verdict.unchecked;
  if (!verdict.changed_kernels.empty()) others["changed_kernels"] = verdict.changed_kernels;
  const std::string rest = format_json(others, 2);
  // A row at a time, because a tree of them all takes several times the memory of the text.
  std::string text = "{\n  \"benchmarks\": [";
  for (const Row& row : verdict.benchmarks) {
    text += &row == verdict.benchmarks.data() ? "\n    " : ",\n    ";
    Json json = row;
    if (row.ratio) json["interval"] = {row.low, row.high};
    if (row.waived) json["waived"] = true;
    if (row.reference != Reference::baseline) json["reference"] = row.reference;
    if (row.explanation) {
      json["explanation"] = *row.explanation;
      json["explanation"]["cause"] = report::describe(row.explanation->cause);
    }
    text += format_json(json, 0);
    text.pop_back();
  }
  text += verdict.benchmarks.empty() ? "]," : "\n  ],";
  text += std::string_view{rest}.substr(1);
  return text;
}

Verdict parse_verdict(std::string bytes, const std::string& file) {
  const Json document = parse_json(std::move(bytes), file);
  return within(file, [&] {
    check_format(document, "verdict", kVerdictFormat);
    auto verdict = document.get<Verdict>();
    for (std::size_t i = 0; i < verdict.benchmarks.size(); ++i) {
      const Json& json = document.at("benchmarks").at(i);
      Row& row = verdict.benchmarks[i];
      row.waived = field<bool>(json, "waived", false);
      if (json.contains("reference")) row.reference = json.at("reference");
      if (json.contains("explanation")) {
        row.explanation.emplace(json.at("explanation").get<Explanation>()).cause =
            quoting(json.at("explanation").at("cause"));
      }
      const double ratio = row.ratio.value_or(1);
      std::tie(row.low, row.high) =
          field(json, "interval", std::pair{ratio - row.margin, ratio + row.margin});
    }
    if (document.at("format") > 1) verdict.budgets = field<std::vector<BudgetRow>>(document, "budgets");
    verdict.unchecked = field<std::vector<Unchecked>>(document, "unchecked", {});
    verdict.changed_kernels = field<std::vector<ChangedKernel>>(document, "changed_kernels", {});
    verdict.commits = field<std::set<std::string>>(document, "commits", {});
    verdict.runners = field<std::map<std::string, std::string>>(document, "runners", {});
    verdict.plan = field<std::vector<Planned>>(document, "plan", {});
    // A file without a plan can still say that a filter was given.
    if (field<bool>(document, "partial") && !verdict.partial()) {
      verdict.plan.push_back(
          {.name = kOutsideTheFilter, .gpu = verdict.setups.empty() ? "" : verdict.setups.front().gpu});
    }
    return verdict;
  });
}

}  // namespace kg::gate
