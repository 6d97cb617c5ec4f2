#include "commands/publish.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "commands/options.hpp"
#include "formats/encoding.hpp"
#include "formats/verdict.hpp"
#include "plan/parts.hpp"
#include "plan/summary.hpp"
#include "report/report.hpp"
#include "report/sentences.hpp"
#include "store/secrets.hpp"
#include "store/suite.hpp"
#include "store/verdicts.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"
#include "support/signals.hpp"
#include "support/system.hpp"

namespace kg::gate::commands {
namespace {

namespace fs = std::filesystem;

bool wants_colour() {
  return isatty(STDOUT_FILENO) == 1 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

// By its mark, so that a damaged or newer baseline is recognised too.
bool is_baseline(const std::string& path) {
  if (!fs::is_regular_file(path) || fs::file_size(path) > kLargestFileBytes) return false;
  const std::string text = to_utf8(read_file(path));
  return text.find(R"("kind": "baseline")") != std::string::npos ||
         text.find(R"("kind":"baseline")") != std::string::npos;
}

auto files_of(const Outputs& outputs) {
  using Format = std::string (*)(const Verdict&);
  std::vector<std::pair<std::string, Format>> files{{outputs.json, format_verdict},
                                                    {outputs.markdown, report::markdown},
                                                    {outputs.junit, report::junit},
                                                    {outputs.html, report::html},
                                                    {outputs.annotations, report::annotations}};
  std::erase_if(files, [](const auto& file) { return file.first.empty(); });
  return files;
}

}  // namespace

void protect_from_overwriting(const std::vector<std::string>& outputs, std::vector<std::string> inputs) {
  std::erase_if(inputs, [](const std::string& path) { return path.empty() || path.starts_with("/dev/"); });
  for (const std::string& output : outputs) {
    if (output.empty() || output.starts_with("/dev/")) continue;
    for (const std::string& other : inputs) {
      std::error_code no_path;  // a command's argument can be any text
      if (fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(fs::absolute(other), no_path)) {
        throw InputError{output, "it is named twice, and a report would overwrite it"};
      }
    }
    if (is_baseline(output)) throw InputError{output, "it is a baseline, and a report would overwrite it"};
    inputs.push_back(output);
  }
}

Verdict verdict_of(const std::function<Verdict()>& work) {
  Verdict stopped;
  try {
    return work();
  } catch (const Stop& stop) {
    stop.add_to(stopped);
  } catch (const std::exception& error) {
    stopped.add_finding(Effect::invalid, {Why::quotation, error.what()}, Why::correct_the_input);
  }
  return stopped;
}

void print(const std::string& text) {
  std::cout << defused(text) << std::flush;
}

void print(const Verdict& verdict, report::Extent extent, const std::string& page) {
  const bool only_an_error = verdict.effect() == Effect::invalid && verdict.findings.size() == 1 &&
                             verdict.benchmarks.empty() && verdict.tests.empty();
  if (only_an_error) {
    tell(report::describe(verdict.findings.front().reasons));
  } else {
    print(report::terminal(verdict, {.colour = wants_colour(), .extent = extent, .page = page}));
  }
}

std::vector<Option> Outputs::options() {
  return {{"--json", &json, "Write the verdict as JSON", "FILE"},
          {"--markdown", &markdown, "Write a Markdown report", "FILE"},
          {"--junit", &junit, "Write JUnit XML", "FILE"},
          {"--html", &html, "Write a self-contained HTML report", "FILE"},
          {"--annotations", &annotations, "Write GitHub annotations", "FILE"}};
}

int Outputs::deliver(const std::function<Verdict()>& work, const std::vector<std::string>& inputs) {
  protect_from_overwriting({json, markdown, junit, html, annotations}, inputs);
  for (const auto& [path, format] : files_of(*this)) discard_file(path);
  try {
    return publish(verdict_of(work));
  } catch (const Cancelled&) {
    const WindingUp winding_up;
    leave(so_far);
    print(unfinished(so_far), extent);
    throw;
  }
}

void Outputs::leave(Verdict found) {
  so_far = std::move(found);
  const Verdict verdict = unfinished(so_far);
  for (const auto& [path, format] : files_of(*this)) {
    // A pipe would get every version.
    std::error_code absent;
    if (path.starts_with("/dev/") || fs::is_other(path, absent)) continue;
    try {
      write_file(path, format(verdict));
    } catch (const InputError&) {
      continue;  // the final report will tell
    }
  }
}

int Outputs::publish(const Verdict& verdict) const {
  throw_if_cancelled();
  print(verdict, extent, html.empty() ? page : html);
  int code = exit_code(verdict.effect());
  for (const auto& [path, format] : files_of(*this)) {
    try {
      write_file(path, format(verdict));
    } catch (const InputError& error) {
      tell(error.what());  // the other reports are still worth having
      code = exit_code(Effect::invalid);
    }
  }
  return code;
}

std::vector<Option> SuiteJob::options() {
  std::vector<Option> all = outputs.options();
  all.insert(all.begin(), {build_option(build), {"--name", &test_name}});
  return all;
}

Verdict SuiteJob::judge(const Work& work) {
  // The summary after CTest gives the one verdict.
  if (!test_name.empty()) outputs.extent = report::Extent::one_test;
  return verdict_of([&] {
    const Suite suite = read_suite(build, test_name);
    const auto save = [&](Verdict verdict) {
      if (!test_name.empty()) verdict.plan.push_back({test_name, verdict.outcome()});
      verdict.label(verdict.gpu().empty() ? suite.label() : verdict.gpu(), "");
      hide_secrets(verdict, suite.build_dir);
      if (!test_name.empty() && !is_nested_run()) RunFiles{suite}.save(test_name, verdict);
      return verdict;
    };
    const auto save_unfinished = [&](Verdict verdict) {
      verdict.tests.push_back({{.name = test_name, .effect = Effect::undecided, .reasons = {Why::killed}}});
      save(std::move(verdict));
    };
    save_unfinished({});
    if (!test_name.empty()) save_interim = save_unfinished;
    Verdict verdict = verdict_of([&] { return work(suite); });
    save_interim = nullptr;
    if (std::ranges::any_of(verdict.tests, [](const TestRow& test) { return test.place.starts_with('/'); }))
      make_places_relative(verdict, suite);
    if (test_name.empty()) add_commit(verdict, suite);  // under CTest the summary does, once for all
    return save(std::move(verdict));
  });
}

int SuiteJob::deliver(const Work& work) {
  return outputs.deliver([&] { return judge(work); });
}

Interim SuiteJob::interim() {
  return [this](Verdict found) {
    hide_secrets(found, build);
    if (save_interim) save_interim(found);
    outputs.leave(std::move(found));
  };
}

}  // namespace kg::gate::commands
