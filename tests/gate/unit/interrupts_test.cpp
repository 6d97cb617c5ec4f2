#include "measure/cards/interrupts.hpp"

#include <gtest/gtest.h>
#include <pthread.h>
#include <unistd.h>

#include <latch>
#include <set>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace {

using namespace kg::gate;
using Cores = std::set<std::size_t>;

Cores cores_in(const cpu_set_t& set) {
  Cores cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.insert(core);
  }
  return cores;
}

class Interrupts : public testing::Test {
 protected:
  void add(const std::string& number, const std::string& rest_of_line, const std::string& core) {
    table_ += " " + number + ": " + rest_of_line + "\n";
    write_file(proc_.path() / "interrupts", table_);
    if (!core.empty()) write_file(proc_.path() / "irq" / number / "effective_affinity_list", core + "\n");
  }
  [[nodiscard]] Cores found() const { return cores_in(gpu_interrupt_cores(proc_.path())); }

 private:
  TemporaryFolder proc_;
  std::string table_ = "        CPU0   CPU1   CPU2   CPU3   CPU4\n";
};

TEST_F(Interrupts, OnlyABusyOneOfAGpuCounts) {
  add("35", "0 900000      0 0 0  PCI-MSIX-0000:00:02.0  1-edge  nvidia-nvswitch0", "1");
  add("36", "0 900000      0 0 0  PCI-MSIX-0000:00:03.0  1-edge  i2c-nvidia-gpu", "1");
  add("42", "0      0 206717 0 0  PCI-MSIX-0000:00:06.0  0-edge  nvidia", "2");
  add("43", "0      0      0 0 0  PCI-MSIX-0000:00:06.0  1-edge  nvidia", "3");
  add("44", "12     0      0 0 0  PCI-MSIX-0000:00:06.0  2-edge  nvidia", "0");
  add("LOC", "5000 5000 5000 5000 5000  Local timer interrupts", "");
  EXPECT_EQ(found(), Cores{2});
}

TEST_F(Interrupts, CountWhereTheyAreServedNowForEachCard) {
  add("42", "600 600 0 0 0  PCI-MSI 98304-edge  nvidia", "4");
  add("16", "0 70000 0 0 0  IO-APIC 16-fasteoi  nvidia, snd_hda_intel", "3");
  EXPECT_EQ(found(), (Cores{3, 4}));
}

TEST_F(Interrupts, NameNoCoreIfTheyAreHiddenOrShared) {
  EXPECT_EQ(found(), Cores{});
  add("42", "206717 0 0 0 0  PCI-MSIX-0000:00:06.0  0-edge  nvidia", "");
  add("43", "206717 0 0 0 0  PCI-MSIX-0000:00:07.0  0-edge  nvidia", "0-4");
  EXPECT_EQ(found(), Cores{});
}

Cores cores_of(pthread_t thread) {
  cpu_set_t allowed{};
  EXPECT_EQ(pthread_getaffinity_np(thread, sizeof allowed, &allowed), 0);
  return cores_in(allowed);
}

// The cores that one of so many waiting threads is left with.
Cores kept_off(std::size_t core, std::size_t thread_count) {
  std::latch done{1};
  std::vector<std::jthread> threads;
  while (threads.size() < thread_count) threads.emplace_back([&] { done.wait(); });
  cpu_set_t only{};
  CPU_SET(core, &only);
  keep_other_threads_off(only, getpid());
  Cores left = cores_of(threads.back().native_handle());
  done.count_down();
  return left;
}

TEST(OtherThreads, LeaveACoreThatTheMainThreadKeeps) {
  const Cores all = cores_of(pthread_self());
  if (all.size() < 2) GTEST_SKIP() << "This needs two cores.";
  EXPECT_EQ(kept_off(*all.begin(), 1), Cores(std::next(all.begin()), all.end()));
  EXPECT_EQ(cores_of(pthread_self()), all);
}

TEST(OtherThreads, AreNotMadeToShareACore) {
  const Cores all = cores_of(pthread_self());
  EXPECT_EQ(kept_off(*all.begin(), all.size()), all);
}

}  // namespace
