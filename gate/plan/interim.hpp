// What a run has found so far, for the report that it leaves if it is stopped.
#pragma once

#include <functional>

#include "model/verdict.hpp"

namespace kg::gate {

using Interim = std::function<void(Verdict)>;

// Puts `earlier`, which must outlive it, before each verdict.
Interim after(const Verdict& earlier, const Interim& interim);

// That verdict, with a finding that keeps it from being green.
Verdict unfinished(Verdict verdict);

// `work` is given a function to call after each of its steps. That calls `tell_so_far` as often as a small
// share of the time allows. If the work is cancelled, it is called once more.
void with_interims(const std::function<void()>& tell_so_far,
                   const std::function<void(const std::function<void()>&)>& work);

}  // namespace kg::gate
