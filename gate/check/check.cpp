#include "kernelgate/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace kg {
namespace {

std::uint64_t setting_of(const char* variable, std::uint64_t otherwise) {
  const char* setting = std::getenv(variable);
  const std::string_view text = setting == nullptr ? "" : setting;
  if (text.empty()) return otherwise;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) {
    throw std::invalid_argument(fmt::format("{} must be a whole number, not \"{}\"", variable, text));
  }
  return value;
}

}  // namespace

const char* name_of(Fault fault) {
  switch (fault) {
    case Fault::cuda_error: return "CUDA error";
    case Fault::wrong_value: return "wrong value";
    case Fault::never_written: return "never written";
    case Fault::write_before_start: return "write before the start";
    case Fault::write_past_end: return "write past the end";
    case Fault::input_changed: return "input changed";
    case Fault::read_before_start: return "read before the start";
    case Fault::read_past_end: return "read past the end";
    case Fault::read_unwritten: return "read of unwritten memory";
    case Fault::read_unwritten_shared: return "read of unwritten shared memory";
    case Fault::nondeterministic: return "varies from run to run";
    case Fault::wrong_stream: return "wrong stream";
    case Fault::not_capturable: return "not capturable";
    case Fault::strategies_differ: return "strategies differ";
    case Fault::iteration_count: return "iteration count";
    case Fault::not_converged: return "not converged";
    case Fault::misreported_residual: return "misreported residual";
    case Fault::nothing_checked: return "nothing checked";
    case Fault::access_before_start: return "stray access before the start";
    case Fault::access_past_end: return "stray access past the end";
    case Fault::low_precision: return "lower precision than declared";
    case Fault::cached_result: return "cached result";
    case Fault::leak: return "leak";
  }
  return "unknown fault";
}

Check Check::pass() {
  Check check;
  check.compared_ = true;
  return check;
}

Check Check::fail(Fault fault, std::string message) {
  Check check = pass();
  check.findings_.push_back({fault, std::move(message)});
  return check;
}

bool Check::has(Fault fault) const {
  if (!compared_) return fault == Fault::nothing_checked;
  return std::ranges::any_of(findings_, [&](const Finding& finding) { return finding.fault == fault; });
}

std::string Check::describe() const {
  if (!compared_) return "nothing checked: the check holds no comparison";
  if (findings_.empty()) return "correct";
  std::string text;
  for (const Finding& finding : findings_) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", name_of(finding.fault), finding.message);
  }
  return text;
}

Check Check::within(const std::string& context) const {
  Check copy = *this;
  for (Finding& finding : copy.findings_) finding.message = fmt::format("{}: {}", context, finding.message);
  return copy;
}

Check& Check::operator&=(const Check& other) {
  findings_.insert(findings_.end(), other.findings_.begin(), other.findings_.end());
  compared_ = compared_ || other.compared_;
  return *this;
}

Check expect(bool condition, std::string message, Fault fault) {
  return condition ? Check::pass() : Check::fail(fault, std::move(message));
}

std::ostream& operator<<(std::ostream& out, Fault fault) {
  return out << name_of(fault);
}

std::ostream& operator<<(std::ostream& out, const Check& check) {
  if (check.findings().empty()) return out << (check.ok() ? "" : "\n") << check.describe();
  constexpr std::size_t kShownOfEachKind = 3;
  std::map<Fault, std::size_t> seen;
  std::size_t left_out = 0;
  for (const Finding& finding : check.findings()) {
    if (++seen[finding.fault] > kShownOfEachKind) {
      ++left_out;
    } else {
      out << '\n' << finding.fault << ": " << finding.message;
    }
  }
  return left_out == 0 ? out : out << "\nand " << left_out << " more findings of these kinds";
}

std::uint64_t seed() {
  return setting_of("KERNELGATE_SEED", 1);
}

std::uint64_t sample_seed() {
  static const std::uint64_t fresh = std::random_device{}();
  return setting_of("KERNELGATE_SAMPLE_SEED", fresh);
}

}  // namespace kg
