#include "cli/publish.hpp"

#include <unistd.h>

#include <iostream>

#include "formats/text.hpp"
#include "report/report.hpp"
#include "report/wording.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace kg::gate::cli {
namespace {

namespace fs = std::filesystem;

bool wants_colour() {
  return isatty(STDOUT_FILENO) == 1 && gate::setting("NO_COLOR").empty() && gate::setting("TERM") != "dumb";
}

// By its mark, so that a damaged or newer baseline is recognised too.
bool is_baseline(const std::string& path) {
  return fs::is_regular_file(path) &&
         gate::to_utf8(gate::read_file(path)).find(R"("kind": "baseline")") != std::string::npos;
}

}  // namespace

Verdict verdict_of(const std::function<Verdict()>& work) {
  Verdict stopped;
  try {
    return work();
  } catch (const gate::Stop& stop) {
    stop.add_to(stopped);
  } catch (const std::exception& error) {
    stopped.add_finding(Effect::invalid, error.what(), "Correct that file or argument, and run it again.");
  }
  return stopped;
}

void print(const Verdict& verdict, bool brief) {
  const bool only_an_error = verdict.effect() == Effect::invalid && verdict.findings.size() == 1 &&
                             verdict.benchmarks.empty() && verdict.tests.empty();
  if (only_an_error) {
    std::cerr << "kernelgate: " << report::printable(verdict.findings.front().note, true) << '\n';
  } else {
    std::cout << report::terminal(verdict, {.colour = wants_colour(), .brief = brief}) << std::flush;
  }
}

int publish(const Verdict& verdict, const Outputs& outputs, bool brief) {
  print(verdict, brief);
  for (const auto& [path, format] : {std::pair{outputs.json, &gate::format_verdict},
                                     {outputs.markdown, &report::markdown},
                                     {outputs.junit, &report::junit},
                                     {outputs.html, &report::html},
                                     {outputs.annotations, &report::annotations}}) {
    if (!path.empty()) gate::write_file(path, format(verdict));
  }
  return gate::exit_code(verdict.effect());
}

void protect_inputs(const Arguments& arguments) {
  std::vector<std::string> taken = arguments.files;
  taken.insert(taken.end(), {arguments.baseline, arguments.policy});
  std::erase(taken, "");
  const Outputs& outputs = arguments.outputs;
  for (const std::string& output :
       {outputs.json, outputs.markdown, outputs.junit, outputs.html, outputs.annotations}) {
    if (output.empty() || output.starts_with("/dev/")) continue;
    for (const std::string& other : taken) {
      if (!other.starts_with("/dev/") &&
          fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(fs::absolute(other))) {
        throw gate::InputError{output, "it is named twice, and a report would overwrite it"};
      }
    }
    if (is_baseline(output)) {
      throw gate::InputError{output, "it is a baseline, and a report would overwrite it"};
    }
    taken.push_back(output);
  }
}

fs::path verdict_folder(const gate::Suite& suite) {
  return suite.work_dir() / "verdicts";
}

}  // namespace kg::gate::cli
