// Read-only questions to NVML. What it cannot or will not answer is unknown, never zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "machine/library.hpp"

namespace kg::machine {

inline constexpr const char* kNvmlLibrary = "libnvidia-ml.so.1";

struct Clocks {
  std::optional<unsigned> sm_mhz;
  std::optional<unsigned> memory_mhz;
  std::optional<std::uint64_t> throttle_reasons;
};

class NvmlCard {
 public:
  // `uuid` is CUDA's, without a prefix. NVML's indices ignore CUDA_VISIBLE_DEVICES and are never used.
  explicit NvmlCard(const std::string& uuid);
  ~NvmlCard();
  NvmlCard(const NvmlCard&) = delete;
  NvmlCard& operator=(const NvmlCard&) = delete;

  // Why nothing is known, or "".
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] bool driver_and_library_mismatch() const;
  [[nodiscard]] bool is_mig_instance() const { return instance_ != card_; }

  [[nodiscard]] std::optional<std::string> driver_version() const;
  // "none" for a whole card.
  [[nodiscard]] std::optional<std::string> mig_profile() const;
  [[nodiscard]] std::optional<unsigned> power_limit_watts() const;
  [[nodiscard]] std::optional<unsigned> utilization_percent() const;
  // How many processes hold a CUDA context. In a container the list may be empty although the card is in use.
  [[nodiscard]] std::optional<unsigned> compute_processes() const;
  // These two are false if NVML does not say.
  [[nodiscard]] bool is_exclusive() const;
  [[nodiscard]] bool is_persistent() const;
  [[nodiscard]] Clocks clocks() const;

 private:
  template <class Value, class... Arguments>
  std::optional<Value> ask(const char* function, void* device, Arguments... arguments) const;

  Library library_{kNvmlLibrary};
  int start_status_;
  std::string problem_;
  void* instance_ = nullptr;  // what CUDA sees: the card, or one MIG instance of it
  void* card_ = nullptr;
};

}  // namespace kg::machine
