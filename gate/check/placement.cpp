// Checks that put a workload's buffers at other addresses.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "check/rig.hpp"
#include "kernelgate/check/run.hpp"

namespace kg {
namespace {

using detail::GuardedMemory;
using detail::Role;

bool can_stand_in(const GuardedMemory& input, const GuardedMemory& output) {
  return input.role() == Role::input && output.role() == Role::output && input.count() == output.count() &&
         input.type().size() == output.type().size() && input.bytes() == output.bytes();
}

Check run_in_place(detail::Rig& rig, GuardedMemory& input, GuardedMemory& output) {
  const detail::Visit visit{input, output.body()};
  // Whichever was armed last, the input's values must stand within the output's padding.
  rig.execute(rig.all(detail::Shade::nan), [&](cudaStream_t stream) {
    output.arm({}, stream);
    input.refill(stream);
    rig.workload().launch(stream);
  });
  if (!input.can_visit() || input.is_known_by_an_old_address())
    return Check::fail(Fault::nothing_checked,
                       "the input cannot move; call its device() only inside launch()");
  return rig.inspect();
}

// Gives the buffers that are built meanwhile these further offsets, in order, and learns their sizes.
class Shift {
 public:
  explicit Shift(std::vector<std::size_t> offsets) : offsets_(std::move(offsets)) {
    detail::extra_offset() = [this](Role role, ElementType type) -> std::size_t {
      if (role == Role::scratch) return 0;
      element_bytes_.push_back(type.size());
      return element_bytes_.size() <= offsets_.size() ? offsets_[element_bytes_.size() - 1] : 0;
    };
  }
  ~Shift() { end(); }
  Shift(const Shift&) = delete;
  Shift& operator=(const Shift&) = delete;

  static void end() { detail::extra_offset() = nullptr; }
  [[nodiscard]] const std::vector<std::size_t>& element_bytes() const { return element_bytes_; }

 private:
  std::vector<std::size_t> offsets_;
  std::vector<std::size_t> element_bytes_;
};

std::vector<std::vector<std::size_t>> offsets_to_try(const std::vector<std::size_t>& element_bytes) {
  constexpr std::size_t kVectorBytes = 16;
  const std::size_t count = element_bytes.size();
  std::vector<std::vector<std::size_t>> trials;
  for (std::size_t buffer = 0; buffer < count; ++buffer) {
    for (std::size_t offset = 1; offset == 1 || offset * element_bytes[buffer] < kVectorBytes; ++offset)
      trials.emplace_back(count).at(buffer) = offset;
  }
  for (std::size_t offset = 1; offset * std::ranges::min(element_bytes) < kVectorBytes; ++offset)
    trials.emplace_back(count, offset);
  std::ranges::generate(trials.emplace_back(count), [offset = std::size_t{0}]() mutable { return ++offset; });
  return trials;
}

}  // namespace

Check check_in_place(const Workload& workload, const std::string& input) {
  return detail::catching_cuda_errors([&] {
    detail::Rig rig{workload, detail::Purpose::test};
    rig.execute(rig.all(detail::Shade::nan));
    if (Check apart = rig.inspect(); !apart.ok()) return apart;
    Check check;
    for (GuardedMemory* source : rig.buffers()) {
      if (!input.empty() && !source->name().starts_with("input " + input + " (")) continue;
      for (GuardedMemory* output : rig.buffers()) {
        if (!can_stand_in(*source, *output)) continue;
        check &= run_in_place(rig, *source, *output)
                     .within(fmt::format("with {} in the place of {}", source->name(), output->name()));
      }
    }
    if (check.ok() || !check.findings().empty()) return check;
    return Check::fail(Fault::nothing_checked, fmt::format("no Input{} has the size of an Output",
                                                           input.empty() ? "" : " named " + input));
  });
}

Check check_offsets(const WorkloadFactory& factory) {
  Check check;
  const auto run_at = [&](const std::vector<std::size_t>& offsets) {
    const Shift shift{offsets};
    factory.with_workload([&](const Workload& workload) {
      Shift::end();
      check = run(workload);
    });
    return shift.element_bytes();
  };
  const std::vector<std::size_t> element_bytes = run_at({});
  if (!check.ok()) return check;
  if (element_bytes.empty())
    return Check::fail(Fault::nothing_checked, "the function builds no buffer that could be shifted");
  for (const std::vector<std::size_t>& offsets : offsets_to_try(element_bytes)) {
    run_at(offsets);
    if (!check.ok())
      return check.within(
          fmt::format("with its buffers, in the order that it builds them, shifted by {} elements",
                      fmt::join(offsets, ", ")));
  }
  return check;
}

}  // namespace kg
