// Which file under baselines/ judges a program on a card:
//
//   <gpu>/<program>.json            the usual one
//   <gpu>/<variant>/<program>.json  for another driver, or other hardware of the same name
#pragma once

#include <optional>

#include "model/baseline.hpp"
#include "model/suite.hpp"

namespace kg::gate {

struct Stored {
  std::filesystem::path path;
  std::string bytes;
  std::optional<Baseline> baseline;
};

// Every baseline file at or below `folder`, sorted.
std::vector<std::filesystem::path> json_files_in(const std::filesystem::path& folder);

// The closest: the same hardware before all, then the same driver, then the same toolkit. It can be from
// other hardware, if there is no better. Without any, the usual path and no baseline.
Stored find_baseline(const Program& program, const Environment& environment);

// How many benchmarks the suite's baselines for this hardware hold.
std::size_t count_stored_benchmarks(const Suite& suite, const Environment& environment);

// Where an update goes, and what it replaces there. `beside` keeps the baseline of another driver or toolkit.
Stored update_target(const Program& program, const Environment& environment, bool beside);

struct Replacement {
  std::filesystem::path path;
  std::string old_bytes;  // "" if there was no file
  std::string new_bytes;
};

// Writes nothing, and throws InputError, if someone else has changed one of the files meanwhile.
void replace_files(const std::vector<Replacement>& replacements);

std::string bytes_if_present(const std::filesystem::path& path);

}  // namespace kg::gate
