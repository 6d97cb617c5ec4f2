#include "check/poison_runs.hpp"

#include <fmt/format.h>

namespace kg::detail {
namespace {

// Finds the memory whose poison reaches the results, by changing one region's poison at a time.
Check find_stray_reads(Rig& rig, Shade failing) {
  Check steady = same_results_each_run(rig, failing, 3);
  if (!steady.ok()) return steady;
  const std::uint64_t usual = rig.fingerprint();
  const Shade other = failing == Shade::huge ? Shade::nan : Shade::huge;

  Check found = Check::pass();
  const auto vary = [&](const auto& region_of, Fault fault, const std::string& place) {
    Shades shades = rig.all(failing);
    region_of(shades) = other;
    rig.execute(shades);
    found &= expect(rig.fingerprint() == usual, "the result changes with the poison in " + place, fault);
  };
  for (std::size_t i = 0; i < rig.buffers().size(); ++i) {
    const GuardedMemory& buffer = *rig.buffers()[i];
    const auto part = [i](Shade BufferShades::* member) {
      return [i, member](Shades& shades) -> Shade& { return shades.buffers[i].*member; };
    };
    vary(part(&BufferShades::front), Fault::read_before_start, "the guard band before " + buffer.name());
    vary(part(&BufferShades::back), Fault::read_past_end,
         (buffer.has_padding() ? "the padding of, or the guard band after, " : "the guard band after ") +
             buffer.name());
    if (buffer.is_poisoned()) vary(part(&BufferShades::body), Fault::read_unwritten, buffer.name());
  }
  vary([](Shades& shades) -> Shade& { return shades.shared; }, Fault::read_unwritten_shared, "shared memory");
  vary([](Shades& shades) -> Shade& { return shades.allocated; }, Fault::read_unwritten,
       "memory that the launch allocates");
  return found;
}

}  // namespace

Check same_results_each_run(Rig& rig, Shade shade, int runs) {
  rig.execute(rig.all(shade));
  const std::uint64_t first = rig.fingerprint();
  for (int attempt = 2; attempt <= runs; ++attempt) {
    rig.execute(rig.all(shade));
    if (rig.fingerprint() != first) {
      return Check::fail(
          Fault::nondeterministic,
          fmt::format("run {} gave other bits than run 1 from the same inputs; look for a missing "
                      "barrier, or an update that is not atomic or has no fixed order",
                      attempt));
    }
  }
  return Check::pass();
}

Check run_under_each_poison(Rig& rig) {
  for (const Shade shade : {Shade::nan, Shade::huge, Shade::huge_negative}) {
    rig.execute(rig.all(shade));
    Check check = rig.inspect();
    if (under_sanitizer()) return check;
    if (check.has(Fault::wrong_value)) return check & find_stray_reads(rig, shade);
    if (!check.ok()) return check;
  }
  return leaks_since_the_first_launch(rig);
}

Check leaks_since_the_first_launch(Rig& rig) {
  if (!rig.take_growth()) return Check::pass();
  Check check = check_for_leaks("each launch", [&] { rig.execute(rig.all(Shade::nan)); });
  rig.take_growth();
  return check;
}

}  // namespace kg::detail
