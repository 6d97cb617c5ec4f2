#include "measure/sources/nvbench_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>

#include "model/error.hpp"
#include "model/text.hpp"

namespace kg::gate::nvbench {
namespace {

// The gate picks the card and shows the program no other, so any choice of devices becomes that one.
Words on_the_visible_card(Words command) {
  for (std::size_t next = 1; next + 1 < command.size(); ++next) {
    const std::string& word = command[next];
    if (word == "--devices" || word == "--device" || word == "-d") command[++next] = "0";
  }
  return command;
}

// Each --benchmark adds a benchmark to the run, and the options that follow belong to that one alone.
Words without_chosen_benchmarks(const Words& command) {
  static const std::set<std::string_view> options_of_a_benchmark{"--axis",
                                                                 "-a",
                                                                 "--devices",
                                                                 "--device",
                                                                 "-d",
                                                                 "--skip-time",
                                                                 "--timeout",
                                                                 "--min-samples",
                                                                 "--cold-warmup-runs",
                                                                 "--cold-max-warmup-walltime",
                                                                 "--batch-target-time",
                                                                 "--throttle-threshold",
                                                                 "--throttle-recovery-delay",
                                                                 "--stopping-criterion",
                                                                 "--min-time",
                                                                 "--max-noise",
                                                                 "--max-angle",
                                                                 "--min-r2",
                                                                 "--target-samples"};
  Words kept;
  bool has_chosen = false;
  for (std::size_t next = 0; next < command.size(); ++next) {
    const bool chooses = command[next] == "--benchmark" || command[next] == "-b";
    has_chosen = has_chosen || chooses;
    if (chooses || (has_chosen && options_of_a_benchmark.contains(command[next]))) {
      ++next;  // its value
    } else {
      kept.push_back(command[next]);
    }
  }
  return kept;
}

struct State {
  std::string benchmark;
  std::vector<std::pair<Axis, std::string>> values;  // as the name prints them
};

// Names and values may hold spaces, slashes and equals signs, so only the axes' names tell where each ends.
// Nothing if the name does not have these axes.
std::optional<State> split_state(const std::string& full_name, const std::vector<Axis>& axes) {
  State state;
  std::string rest = full_name;
  const auto latest = [&]() -> std::string& {
    return state.values.empty() ? state.benchmark : state.values.back().second;
  };
  for (const Axis& axis : axes) {
    const std::string start = (state.values.empty() ? '/' : ' ') + axis.name + '=';
    const std::size_t found = rest.find(start);
    if (found == std::string::npos) return std::nullopt;
    latest() = rest.substr(0, found);
    rest.erase(0, found + start.size());
    state.values.emplace_back(axis, "");
  }
  latest() = rest;
  return state;
}

// Where no result names the axes, as in a base from before one was renamed: the word before each equals sign.
std::vector<Axis> axes_by_their_look(const std::string& full_name) {
  std::vector<Axis> axes;
  const std::size_t first_value = full_name.find('=');
  const std::size_t slash =
      first_value == std::string::npos ? first_value : full_name.rfind('/', first_value);
  if (slash == std::string::npos) return axes;
  for (const std::string& word : lines_of(full_name.substr(slash + 1), ' ')) {
    if (const std::size_t sign = word.find('='); sign != std::string::npos)
      axes.push_back({.name = word.substr(0, sign)});
  }
  return axes;
}

// NVBench takes whatever starts like a number for an index, so a name such as "2d_stencil" needs its own.
std::string benchmark_argument(const std::string& name, const std::function<std::string()>& listing) {
  char* end = nullptr;
  if (std::strtoll(name.c_str(), &end, 10) < 0 || end == name.c_str()) return name;
  constexpr std::string_view kHeading = "## [";  // as in: ## [3] `2d_stencil` (8 configurations)
  for (const std::string& line : lines_of(listing())) {
    const std::size_t found = line.find("] `" + name + "` (");
    if (line.starts_with(kHeading) && found != std::string::npos)
      return line.substr(kHeading.size(), found - kHeading.size());
  }
  throw InputError{fmt::format("NVBench's --list does not show the benchmark {}", name)};
}

// Nothing if NVBench's syntax has no way to say it.
std::optional<std::string> axis_argument(const Axis& axis, const std::string& printed) {
  if (axis.name.find_first_of("[:=") != std::string::npos || printed.empty() ||
      printed.find_first_of(",]") != std::string::npos || printed.front() == ' ' || printed.back() == ' ')
    return std::nullopt;
  // Only a list may hold a colon. It needs a comma with something after it, and empty items are dropped.
  if (printed.find_first_of(":[") != std::string::npos) return fmt::format("{}=[{},,]", axis.name, printed);
  if (!axis.is_text && printed.starts_with("2^")) return axis.name + "[pow2]=" + printed.substr(2);
  const bool is_rounded = axis.real && fmt::format("{:.5g}", *axis.real) == printed;
  return is_rounded ? fmt::format("{}={}", axis.name, *axis.real) : axis.name + '=' + printed;
}

}  // namespace

Words measuring_command(const Words& command, const std::string& file) {
  Words words = on_the_visible_card(command);
  words.insert(words.end(), {"--json", file});
  return words;
}

Words single_call_command(const Words& command, const std::string& full_name, const std::vector<Axis>& axes,
                          const std::function<std::string(const Words&)>& output_of) {
  std::optional<State> known = axes.empty() ? std::nullopt : split_state(full_name, axes);
  if (!known) known = split_state(full_name, axes_by_their_look(full_name));
  const State state = known.value_or(State{.benchmark = full_name});

  Words words = on_the_visible_card(without_chosen_benchmarks(command));
  const std::string benchmark = benchmark_argument(state.benchmark, [&] {
    Words listing = words;
    listing.emplace_back("--list");
    return output_of(listing);
  });
  words.insert(words.end(), {"--profile", "--benchmark", benchmark});
  for (const auto& [axis, printed] : state.values) {
    if (const std::optional<std::string> argument = axis_argument(axis, printed)) {
      words.insert(words.end(), {"--axis", *argument});
    } else if (!axis.has_one_value) {
      throw InputError{fmt::format(
          R"(NVBench's --axis cannot select "{}" of "{}". Use a name without [ : or =, and values without , or ])",
          printed, axis.name)};
    }
  }
  return words;
}

}  // namespace kg::gate::nvbench
