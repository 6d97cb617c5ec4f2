// A workload with its buffers and a stream: the steps that checks and benchmarks are made of.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "check/allocations.hpp"
#include "check/guarded_memory.hpp"
#include "kernelgate/check/workload.hpp"

namespace kg::detail {

struct Shades {
  std::vector<BufferShades> buffers;
  Shade shared;
  Shade allocated;  // of memory that the launch allocates
};

// A benchmark samples large results, where a test compares every element.
enum class Purpose : std::uint8_t { benchmark, test };

class Rig {
 public:
  explicit Rig(const Workload& workload, Purpose purpose = Purpose::benchmark);

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] Shades all(Shade shade) const;
  [[nodiscard]] const std::vector<GuardedMemory*>& buffers() const { return buffers_; }
  [[nodiscard]] bool changes_its_inputs() const;
  // Whether some buffer opted in to other values than its first.
  [[nodiscard]] bool can_vary_inputs() const;
  // Queues fresh values from the declared range into those buffers. All that follows, on the host too, goes
  // by them until the next call. Draw 0 is what they held at first. It waits only for buffers on another
  // device.
  void draw_inputs(std::uint64_t draw, cudaStream_t stream);

  // Arms every buffer, calls `launch`, and waits.
  void execute(const Shades& shades, const Launch& launch);
  void execute(const Shades& shades) { execute(shades, workload_.launch); }
  // The same, but the buffers hold wrong values until the stream gets to arm them, which it is kept from
  // doing until `launch` has returned. Work on another stream sees those values, or has its results wiped.
  void execute_with_late_inputs(const Launch& launch);
  // Queues only what a repeated launch needs.
  void reset(cudaStream_t stream);

  // A large result that is, bit for bit, the one that last passed is not compared whole again.
  [[nodiscard]] Check inspect();
  // Whether the code has allocated more than it had after its first launch, or at the last such call.
  bool take_growth();
  // Of the results. Unwritten elements do not count, so it does not follow the poison.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  void arm(const Shades& shades);
  void poison_shared_memory(const Shades& shades) const;
  void finish_launch();
  // A hash of each result buffer, or nothing if all are small.
  [[nodiscard]] std::map<const void*, std::uint64_t> large_results() const;

  AddressLoan loan_;
  std::unique_ptr<AllocationWatch> watch_;  // of a test
  const Workload& workload_;
  Purpose purpose_;
  std::vector<GuardedMemory*> buffers_;
  Stream stream_;
  std::optional<std::size_t> allocated_;
  std::map<const void*, std::uint64_t> verified_;
};

// Turns a CUDA error into a finding.
Check catching_cuda_errors(const std::function<Check()>& body);

}  // namespace kg::detail
