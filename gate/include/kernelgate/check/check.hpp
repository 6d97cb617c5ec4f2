// The outcome of a check: a list of findings, each with its kind and its explanation.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace kg {

enum class Fault : std::uint8_t {
  cuda_error,
  wrong_value,
  never_written,
  write_before_start,
  write_past_end,
  input_changed,
  read_before_start,
  read_past_end,
  read_unwritten,
  read_unwritten_shared,
  nondeterministic,
  wrong_stream,
  not_capturable,
  strategies_differ,
  iteration_count,
  not_converged,
  misreported_residual,
  nothing_checked,
  access_before_start,
  access_past_end,
  low_precision,
  cached_result,
  leak,
};

const char* name_of(Fault fault);

struct Finding {
  Fault fault;
  std::string message;
};

class Check {
 public:
  // A default Check has compared nothing. It is the start of a `&=` chain, and does not pass by itself.
  Check() = default;
  static Check pass();
  static Check fail(Fault fault, std::string message);

  [[nodiscard]] bool ok() const { return compared_ && findings_.empty(); }
  [[nodiscard]] bool has(Fault fault) const;
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  // One line or paragraph for each finding.
  [[nodiscard]] std::string describe() const;
  // The same check with `context` before each message.
  [[nodiscard]] Check within(const std::string& context) const;

  Check& operator&=(const Check& other);
  friend Check operator&(Check left, const Check& right) { return left &= right; }

 private:
  std::vector<Finding> findings_;
  bool compared_ = false;
};

// For results that are no array: fails with `message` unless `condition` holds.
Check expect(bool condition, std::string message, Fault fault = Fault::wrong_value);

std::ostream& operator<<(std::ostream& out, Fault fault);
// Only the first few findings of each kind.
std::ostream& operator<<(std::ostream& out, const Check& check);

// The seed of all generated data: KERNELGATE_SEED, or 1.
std::uint64_t seed();

// The seed of the places that are sampled: KERNELGATE_SAMPLE_SEED, or a new one in each process.
std::uint64_t sample_seed();

}  // namespace kg
