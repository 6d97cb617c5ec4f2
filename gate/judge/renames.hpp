// What a rename does to stored times, and renames that nobody declared.
#pragma once

#include "model/baseline_folder.hpp"

namespace kg::gate {

// Its times, best times and history under the new names. Throws InputError if one of those is taken.
Baseline renamed(const Baseline& baseline, const Renames& renames);
// Where the baseline at this path of a folder belongs afterwards.
std::string renamed_path(const std::string& path, const Renames& renames);

// An older state of a folder, under the names of a newer one. The policy's limits keep the old names.
BaselineFolder under_names_of(BaselineFolder before, const BaselineFolder& after);

// "file:line: ..." for each item of the policy that names one of these benchmarks by its old name only.
std::vector<std::string> outdated_items(const Policy& policy, const std::set<std::string>& names,
                                        const Renames& renames);

// A hint for each benchmark that only `now` has, by its name, if it looks like one that only `before` has.
std::map<std::string, Reason> undeclared_renames(const Baseline& before, const Measurements& now);

}  // namespace kg::gate
