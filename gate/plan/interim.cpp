#include "plan/interim.hpp"

#include <chrono>

#include "support/signals.hpp"

namespace kg::gate {

Interim after(const Verdict& earlier, const Interim& interim) {
  if (!interim) return nullptr;
  return [&earlier, interim](Verdict later) {
    Verdict all = earlier;
    all.merge(std::move(later));
    interim(std::move(all));
  };
}

Verdict unfinished(Verdict verdict) {
  verdict.add_finding(Effect::undecided, Why::run_did_not_end, Why::give_it_more_time);
  return verdict;
}

void with_interims(const std::function<void()>& tell_so_far,
                   const std::function<void(const std::function<void()>&)>& work) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point next;
  try {
    work([&] {
      const Clock::time_point start = Clock::now();
      if (start < next) return;
      tell_so_far();
      next = Clock::now() + 50 * (Clock::now() - start);
    });
  } catch (const Cancelled&) {
    const WindingUp winding_up;
    tell_so_far();
    throw;
  }
}

}  // namespace kg::gate
