#include "measure/cards/interrupts.hpp"

#include <cstddef>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace kg::gate {
namespace {

namespace fs = std::filesystem;

// A card has several interrupts on several cores, and most of them hardly ever fire.
constexpr std::size_t kFewestToBeInUse = 1000;

// The interrupt's number, if this line of /proc/interrupts is of one that a GPU uses.
std::optional<std::size_t> gpu_interrupt(const std::string& line) {
  std::istringstream words{line};
  std::size_t number = 0;
  char colon = 0;
  const bool names_the_driver = (line + ",").find(" nvidia,") != std::string::npos;
  if (!names_the_driver || !(words >> number >> colon)) return std::nullopt;
  std::size_t fired = 0;
  for (std::size_t on_one_core = 0; words >> on_one_core;) fired += on_one_core;
  return fired >= kFewestToBeInUse ? std::optional{number} : std::nullopt;
}

std::vector<pid_t> other_threads(pid_t process) {
  std::vector<pid_t> threads;
  std::error_code has_ended;
  for (fs::directory_iterator task{"/proc/" + std::to_string(process) + "/task", has_ended};
       task != fs::directory_iterator{}; task.increment(has_ended)) {
    if (const pid_t thread = std::stoi(task->path().filename()); thread != process) threads.push_back(thread);
  }
  return threads;
}

}  // namespace

cpu_set_t gpu_interrupt_cores(const fs::path& proc) {
  cpu_set_t cores{};
  std::ifstream table{proc / "interrupts"};
  for (std::string line; std::getline(table, line);) {
    const std::optional<std::size_t> number = gpu_interrupt(line);
    if (!number) continue;
    // The table's counts tell where it fired in the past, and irqbalance may have moved it since.
    std::ifstream served_by{proc / "irq" / std::to_string(*number) / "effective_affinity_list"};
    // One that several cores share weighs on none of them.
    if (std::size_t core = 0; served_by >> core && served_by.peek() == '\n') CPU_SET(core, &cores);
  }
  return cores;
}

void keep_other_threads_off(const cpu_set_t& cores, pid_t process) {
  const std::vector<pid_t> threads = other_threads(process);
  for (const pid_t thread : threads) {
    cpu_set_t left{};
    if (sched_getaffinity(thread, sizeof left, &left) != 0) continue;
    CPU_OR(&left, &left, &cores);
    CPU_XOR(&left, &left, &cores);
    if (std::cmp_greater_equal(CPU_COUNT(&left), threads.size()))
      sched_setaffinity(thread, sizeof left, &left);
  }
}

}  // namespace kg::gate
