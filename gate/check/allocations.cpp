#include "check/allocations.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "check/notice.hpp"
#include "cuda/driver.hpp"
#include "model/coverage.hpp"
#include "trace/cupti_abi.hpp"
#include "trace/cupti_library.hpp"

namespace kg::detail {
namespace {

namespace cupti = trace::cupti;

// An array and physical memory have only a handle. They are counted, but not poisoned.
enum class Memory : std::uint8_t {
  freed,
  device,
  pitched,
  managed,
  pinned,
  from_a_pool,
  array,
  volume,
  physical
};

struct Allocator {
  std::string_view name;
  Memory memory;
  std::size_t place_of_stream = 0;  // among its parameters
};

constexpr std::array<Allocator, 17> kAllocators{{{"cuMemAlloc_v2", Memory::device},
                                                 {"cuMemAllocPitch_v2", Memory::pitched},
                                                 {"cuMemAllocManaged", Memory::managed},
                                                 {"cuMemAllocHost_v2", Memory::pinned},
                                                 {"cuMemHostAlloc", Memory::pinned},
                                                 {"cuMemAllocAsync", Memory::from_a_pool, 2},
                                                 {"cuMemAllocFromPoolAsync", Memory::from_a_pool, 3},
                                                 {"cuArrayCreate_v2", Memory::array},
                                                 {"cuArray3DCreate_v2", Memory::volume},
                                                 {"cuMipmappedArrayCreate", Memory::volume},
                                                 {"cuMemCreate", Memory::physical},
                                                 {"cuArrayDestroy", Memory::freed},
                                                 {"cuMipmappedArrayDestroy", Memory::freed},
                                                 {"cuMemRelease", Memory::freed},
                                                 {"cuMemFree_v2", Memory::freed},
                                                 {"cuMemFreeHost", Memory::freed},
                                                 {"cuMemFreeAsync", Memory::freed}}};
constexpr std::string_view kPerThread = "_ptsz";

// Managed memory may be larger than the card.
constexpr std::size_t kLargestManagedBytes = std::size_t{256} << 20U;

thread_local int own_scopes = 0;

// The parameters that matter here each take eight bytes.
template <class T>
T parameter(const cupti::Call& call, std::size_t place) {
  T value{};
  std::memcpy(static_cast<void*>(&value), static_cast<const std::uint64_t*>(call.parameters) + place,
              sizeof(std::uint64_t));
  return value;
}

template <class Descriptor>
std::size_t bytes_of_a_layer(const Descriptor& array) {
  const CUarray_format format = array.Format;
  std::size_t bytes = 4;
  if (format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8) bytes = 1;
  if (format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 ||
      format == CU_AD_FORMAT_HALF)
    bytes = 2;
  return bytes * array.NumChannels * array.Width * std::max<std::size_t>(array.Height, 1);
}

std::size_t bytes_asked_for(Memory memory, const cupti::Call& made) {
  if (memory == Memory::pitched)
    return *parameter<const std::size_t*>(made, 1) * parameter<std::size_t>(made, 3);
  if (memory == Memory::array) return bytes_of_a_layer(*parameter<const CUDA_ARRAY_DESCRIPTOR*>(made, 1));
  if (memory != Memory::volume) return parameter<std::size_t>(made, 1);
  const auto& volume = *parameter<const CUDA_ARRAY3D_DESCRIPTOR*>(made, 1);
  return bytes_of_a_layer(volume) * std::max<std::size_t>(volume.Depth, 1);
}

const Allocator* allocator_named(std::string_view name) {
  if (name.ends_with(kPerThread)) name.remove_suffix(kPerThread.size());
  const auto* found = std::ranges::find(kAllocators, name, &Allocator::name);
  return found == kAllocators.end() ? nullptr : found;
}

class Watcher {
 public:
  Watcher() {
    constexpr std::uint32_t kMostCallbacks = 2048;
    constexpr std::uint32_t kOn = 1;
    void* subscriber = nullptr;
    if (call("cuptiSubscribe", &subscriber, &Watcher::on_call, this) != cupti::kSuccess)
      throw std::runtime_error{"CUPTI does not suit the driver, or another tool holds it"};
    for (std::uint32_t callback = 1; callback < kMostCallbacks; ++callback) {
      const char* name = nullptr;
      if (call("cuptiGetCallbackName", cupti::kDriverDomain, callback, &name) != cupti::kSuccess ||
          name == nullptr || allocator_named(name) == nullptr)
        continue;
      if (call("cuptiEnableCallback", kOn, subscriber, cupti::kDriverDomain, callback) != cupti::kSuccess)
        not_checked(fmt::format("the memory of {}, because CUPTI does not tell of it", name));
    }
  }

  std::size_t bytes() {
    const std::scoped_lock lock{mutex_};
    return bytes_;
  }

  static inline std::atomic<int> watches = 0;
  static inline std::atomic<Shade> shade = Shade::nan;

 private:
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = dlsym(library_, name);
    if (function == nullptr) throw std::runtime_error{fmt::format("CUPTI lacks {}", name)};
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  static void on_call(void* self, std::uint32_t /*domain*/, std::uint32_t /*callback*/, const void* data) {
    const auto& made = *static_cast<const cupti::Call*>(data);
    const Allocator* allocator = allocator_named(made.function);
    if (allocator == nullptr) return;
    auto& watcher = *static_cast<Watcher*>(self);
    try {
      // Before the call, since another thread may get the address as soon as it is free.
      if (allocator->memory == Memory::freed) {
        if (made.site != cupti::kOnReturn) watcher.forget(parameter<CUdeviceptr>(made, 0));
      } else if (made.site == cupti::kOnReturn && *made.result == 0 && watches > 0 && own_scopes == 0) {
        watcher.take(*allocator, made);
      }
    } catch (const std::exception& error) {  // none may reach the driver
      not_checked(fmt::format("some reads of memory that the code allocates, because {}", error.what()));
    }
  }

  void forget(CUdeviceptr address) {
    const std::scoped_lock lock{mutex_};
    if (const auto entry = live_.extract(address)) bytes_ -= entry.mapped();
  }

  void take(const Allocator& allocator, const cupti::Call& made) {
    const CUdeviceptr address = *parameter<const CUdeviceptr*>(made, 0);
    const std::size_t bytes = bytes_asked_for(allocator.memory, made);
    if (address == 0 || bytes == 0) return;
    CUstream stream = nullptr;
    if (allocator.memory == Memory::from_a_pool) {
      stream = parameter<CUstream>(made, allocator.place_of_stream);
      if (stream == nullptr && std::string_view{made.function}.ends_with(kPerThread))
        stream = CU_STREAM_PER_THREAD;
      // A graph owns what it allocates, and must stay as its author made it.
      CUstreamCaptureStatus capture{};
      is_capturing_(stream, &capture);
      if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return;
    }
    forget(address);  // a context that ends frees all without a word
    {
      const std::scoped_lock lock{mutex_};
      bytes_ += live_[address] = bytes;
    }
    if (allocator.memory < Memory::array) poison_fresh(allocator.memory, address, bytes, stream);
  }

  void poison_fresh(Memory memory, CUdeviceptr address, std::size_t bytes, CUstream stream) const {
    const auto piece =
        static_cast<std::uint16_t>(poison(element_type<std::uint16_t>(), shade, kScratchMark).key);
    if (memory == Memory::pinned) {
      auto* first = reinterpret_cast<std::uint16_t*>(address);  // NOLINT(performance-no-int-to-ptr)
      std::fill_n(first, bytes / 2, piece);
      if (bytes % 2 != 0) reinterpret_cast<std::uint8_t*>(first)[bytes - 1] = kOddByte;
    } else if (memory == Memory::managed && bytes > kLargestManagedBytes) {
      not_checked("reads of managed memory that nothing wrote, in allocations of over 256 MiB");
    } else if (memory == Memory::from_a_pool) {
      fill_on(stream, address, bytes, piece);
    } else {
      // Any stream may use it next, and none of the program's may be made to wait.
      create_stream_(&stream, unsigned{CU_STREAM_NON_BLOCKING});
      const auto destroy = [this](CUstream own) { destroy_stream_.release(own); };
      const std::unique_ptr<CUstream_st, decltype(destroy)> owner{stream, destroy};
      fill_on(stream, address, bytes, piece);
      wait_for_(stream);
    }
  }

  void fill_on(CUstream stream, CUdeviceptr address, std::size_t bytes, std::uint16_t piece) const {
    if (bytes >= 2) fill_pairs_(address, piece, bytes / 2, stream);
    if (bytes % 2 != 0) fill_bytes_(address + bytes - 1, kOddByte, std::size_t{1}, stream);
  }

  static constexpr std::uint8_t kOddByte = 0x7F;

  void* library_ = trace::load_cupti();
  DriverFunction<decltype(cuStreamIsCapturing)> is_capturing_{"cuStreamIsCapturing"};
  DriverFunction<decltype(cuStreamCreate)> create_stream_{"cuStreamCreate"};
  DriverFunction<decltype(cuStreamDestroy)> destroy_stream_{"cuStreamDestroy"};
  DriverFunction<decltype(cuStreamSynchronize)> wait_for_{"cuStreamSynchronize"};
  DriverFunction<decltype(cuMemsetD16Async)> fill_pairs_{"cuMemsetD16Async"};
  DriverFunction<decltype(cuMemsetD8Async)> fill_bytes_{"cuMemsetD8Async"};
  std::mutex mutex_;
  std::map<CUdeviceptr, std::size_t> live_;
  std::size_t bytes_ = 0;
};

// Never destroyed, since the driver calls back until the very end.
std::atomic<Watcher*> the_watcher = nullptr;

void start_watcher() {
  // The test's plain run makes these checks, and a tool that is in the process needs CUPTI's place.
  if (under_sanitizer() || under_delays()) return;
  try {
    if (std::getenv("CUDA_INJECTION64_PATH") != nullptr &&
        std::getenv(gate::kLaunchesFileVariable) == nullptr)
      throw std::runtime_error{"another tool is in the process"};
    the_watcher = new Watcher;
  } catch (const std::runtime_error& error) {
    not_checked(fmt::format("leaks, and reads of memory that the code allocates, because {}", error.what()));
  }
}

}  // namespace

AllocationWatch::AllocationWatch() {
  static std::once_flag once;
  std::call_once(once, start_watcher);
  ++Watcher::watches;
}

AllocationWatch::~AllocationWatch() {
  --Watcher::watches;
}

OwnAllocations::OwnAllocations() {
  ++own_scopes;
}

OwnAllocations::~OwnAllocations() {
  --own_scopes;
}

void poison_allocations_with(Shade shade) {
  Watcher::shade = shade;
}

std::size_t allocated_bytes() {
  Watcher* watcher = the_watcher;
  return watcher == nullptr ? 0 : watcher->bytes();
}

Check check_for_leaks(const std::string& step_name, const std::function<void()>& step) {
  constexpr std::size_t kQuietSteps = 32;
  constexpr std::size_t kMostSteps = 4 * kQuietSteps;
  const std::size_t at_first = allocated_bytes();
  const std::size_t room = free_device_bytes() / 8;
  const auto growth = [&] { return allocated_bytes() - std::min(at_first, allocated_bytes()); };
  std::size_t steps = 0;
  for (std::size_t most = 0, quiet = 0; (steps < kMostSteps || quiet != 0) && growth() <= room; ++steps) {
    step();
    quiet = growth() > most ? 0 : quiet + 1;
    most = std::max(most, growth());
    if (quiet == kQuietSteps) return Check::pass();
  }
  return Check::fail(
      Fault::leak,
      fmt::format("{} keeps {} bytes that nothing frees, and memory was still growing after {} more",
                  step_name, growth() / steps, steps));
}

}  // namespace kg::detail
