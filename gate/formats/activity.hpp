// The account that trace/race/run.cpp gives of one process. It lives only as long as the run.
#pragma once

#include "model/race.hpp"

namespace kg::gate {

void add_process(Activity& activity, const std::string& account);

}  // namespace kg::gate
