#include "commands/out_of_memory.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <new>

namespace kg::gate::commands {
namespace {

class OutOfMemory : public std::bad_alloc {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "memory ran out; raise this process's limit, or give it fewer benchmarks at once";
  }
};

std::atomic<bool> memory_ran_out = false;
int code_without_memory = EXIT_FAILURE;
std::terminate_handler usual_termination = nullptr;

[[noreturn]] void fail_allocation() {
  memory_ran_out = true;
  throw OutOfMemory{};
}

// A JSON tree allocates as it is destroyed, so unwinding from one failure can meet the next.
void terminate_without_allocating() {
  if (!memory_ran_out) usual_termination();
  for (const char* text : {"kernelgate: ", OutOfMemory{}.what(), "\n"})
    static_cast<void>(std::fputs(text, stderr));
  std::_Exit(code_without_memory);
}

}  // namespace

void handle_lack_of_memory(int exit_code) {
  code_without_memory = exit_code;
  std::set_new_handler(fail_allocation);
  usual_termination = std::set_terminate(terminate_without_allocating);
}

void throw_if_memory_ran_out() {
  if (memory_ran_out) throw OutOfMemory{};
}

}  // namespace kg::gate::commands
