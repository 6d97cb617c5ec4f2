#include "support/signals.hpp"

#include <csignal>
#include <initializer_list>

namespace kg::gate {
namespace {

volatile std::sig_atomic_t received = 0;
int winding_up = 0;

void note_signal(int signal) {
  received = signal;
}

}  // namespace

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    // One that is ignored, as under nohup, stays so.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = note_signal;  // without SA_RESTART, so that a blocked read ends
    sigaction(signal, &action, nullptr);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
}

bool is_cancelled() {
  return received != 0 && winding_up == 0;
}

void throw_if_cancelled() {
  if (is_cancelled()) throw Cancelled{received};  // NOLINT(bugprone-std-exception-baseclass): see Cancelled
}

WindingUp::WindingUp() {
  ++winding_up;
}

WindingUp::~WindingUp() {
  --winding_up;
}

}  // namespace kg::gate
