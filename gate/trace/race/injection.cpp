// The driver loads this library into a test that `kernelgate race` runs.
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "trace/race/kernels.hpp"
#include "trace/race/streams.hpp"

namespace kg::trace {
namespace {

class Racer {
 public:
  explicit Racer(RaceRun& run) : run_(run) {}

  void subscribe() {
    using namespace sanitizer;
    constexpr std::uint32_t kOn = 1;
    void* subscriber = nullptr;
    sanitizer_.call("sanitizerSubscribe", &subscriber, &Racer::on_event, this);
    for (const std::uint32_t domain :
         {kDriverDomain, kResourceDomain, kSynchronizeDomain, kLaunchDomain, kGraphDomain})
      sanitizer_.call("sanitizerEnableDomain", kOn, subscriber, domain);
  }

  void finish() {
    if (getpid() != process_) return;  // a fork has no CUDA, and no account to give
    const std::scoped_lock lock{mutex_};
    run_.forget_marks();
    run_.write();
  }

 private:
  // No exception may reach the driver, and our own calls are not the program's.
  static void on_event(void* self, std::uint32_t domain, std::uint32_t id, const void* data) {
    thread_local bool is_inside = false;
    if (is_inside) return;
    is_inside = true;
    auto& racer = *static_cast<Racer*>(self);
    try {
      racer.handle(domain, id, data);
    } catch (const std::exception& error) {
      const std::scoped_lock lock{racer.mutex_};
      racer.run_.note_problem(error.what());
    }
    is_inside = false;
  }

  void handle(std::uint32_t domain, std::uint32_t id, const void* data) {
    using namespace sanitizer;
    if (domain == kDriverDomain) {
      on_call(*static_cast<const Call*>(data));
      return;
    }
    const std::scoped_lock lock{mutex_};
    const auto is = [&](std::uint32_t its_domain, std::uint32_t its_id) {
      return domain == its_domain && id == its_id;
    };
    if (domain == kSynchronizeDomain) run_.write_if_due();
    if (is(kResourceDomain, kModuleLoaded)) kernels_.load(*static_cast<const Module*>(data));
    if (is(kResourceDomain, kModuleEnds)) kernels_.unload(*static_cast<const Module*>(data));
    if (is(kResourceDomain, kContextEnds)) kernels_.end_context(*static_cast<void* const*>(data));
    if (is(kLaunchDomain, kLaunchBegins)) kernels_.launch(*static_cast<const Launch*>(data));
    if (!is(kGraphDomain, kNodeBegins)) return;
    const auto& node = *static_cast<const Node*>(data);
    if (node.type == kKernelNode) kernels_.launch(node.launch);
    if (node.type == kCopyNode || node.type == kFillNode) run_.note_a_copy_node();
  }

  // The driver is not called under our lock, which its other callbacks take while they hold its own.
  void on_call(const sanitizer::Call& call) {
    const std::optional<QueuedWork> work = work_queued_by(call);
    if (!work) return;
    if (call.site == sanitizer::kOnReturn) {
      constexpr int kOutOfResources = 701;
      constexpr int kCooperativeLaunchTooLarge = 720;
      constexpr int kNotSupported = 801;
      const int result = *call.result;
      if (result == kOutOfResources || result == kCooperativeLaunchTooLarge || result == kNotSupported) {
        const std::scoped_lock lock{mutex_};
        run_.note_refusal(std::string{call.function} + " failed with error " + std::to_string(result));
      }
      return;
    }
    if (is_being_captured(driver_, work->stream)) return;
    if (const std::uint32_t nanoseconds = wait_before(*work); nanoseconds != 0)
      delay_stream(driver_, work->stream, nanoseconds);
  }

  std::uint32_t wait_before(const QueuedWork& work) {
    const std::scoped_lock lock{mutex_};
    const std::size_t stream = run_.number_of_stream(work.stream);
    const gate::Delay* delay = run_.next_delay(run_.call(work.name));
    if (delay == nullptr || (delay->slow >> (stream % 32) & 1U) == 0) return 0;
    run_.count_a_delay();
    return delay->nanoseconds;
  }

  RaceRun& run_;
  Functions sanitizer_{std::getenv(gate::kSanitizerLibraryVariable)};
  Functions driver_{"libcuda.so.1"};
  PatchedKernels kernels_{sanitizer_, run_};
  std::mutex mutex_;
  pid_t process_ = getpid();
};

// Neither is ever destroyed, since the driver calls back until the very end.
RaceRun* run = nullptr;
Racer* racer = nullptr;

void start() {
  const char* folder = std::getenv(gate::kRaceFolderVariable);
  if (folder == nullptr || run != nullptr) return;
  run = new RaceRun{folder};
  run->write();
  try {
    racer = new Racer{*run};
    racer->subscribe();
    static_cast<void>(std::atexit([] { racer->finish(); }));
  } catch (const std::exception& error) {
    run->note_problem(error.what());
  }
}

}  // namespace
}  // namespace kg::trace

// It always succeeds, so that the program runs as it would without us. Its account says what went wrong.
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" int InitializeInjection() {
  kg::trace::start();
  return 1;
}
