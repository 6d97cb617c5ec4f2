// Keeping the driver's threads off the host's cores that take the GPU's interrupts. Its thread for stream
// callbacks is slower on such a core, and stays for the life of its process where it first ran.
#pragma once

#include <sched.h>

#include <filesystem>

namespace kg::gate {

// `proc` is where procfs is mounted. A container may hide these cores, and slices are then only noisier.
cpu_set_t gpu_interrupt_cores(const std::filesystem::path& proc = "/proc");

// Takes `cores` from each thread of a running process but the main one, so that the program counts the same
// cores as in any other run. A thread keeps them if fewer would be left than there are such threads.
void keep_other_threads_off(const cpu_set_t& cores, pid_t process);

}  // namespace kg::gate
