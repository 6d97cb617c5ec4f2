// Google Benchmark and NVBench programs as sources of runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "measure/source.hpp"
#include "model/suite.hpp"

namespace kg::gate {

// A program's benchmarks by their full names, without a GPU. NVBench's cannot be listed, and give none.
std::vector<std::string> list_benchmarks(const Program& program);

// What a listed benchmark may be called in a result, where an argument can be told from a run setting.
std::set<std::string> possible_names(const std::string& full_name);

// What to run of `program` for a selection. Nothing if the selection has none of its benchmarks.
std::optional<Subset> subset_for(const Program& program, const Selection& selection);

// Where and how a program runs.
struct Placement {
  std::map<std::string, std::string> variables;
  Environment environment;  // what its results are completed with
  std::string doctor_command;
  std::function<void(const std::string& bytes)> keep_result;
};

std::unique_ptr<Source> make_source(const Program& program, Placement placement);

}  // namespace kg::gate
