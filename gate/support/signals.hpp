// Lets a cancelled command clean up before it ends.
#pragma once

namespace kg::gate {

// No std::exception, so that nothing on its way up takes it for a failure of the gate.
struct Cancelled {
  int signal;
};

// From now on SIGINT, SIGTERM and SIGHUP only raise a flag. A closed pipe or a limit on file size fails the
// write, and does not kill the process.
void handle_signals();

bool is_cancelled();
// Every wait calls this.
void throw_if_cancelled();

// While there is one, a cancelled command can still read and write its last report.
class WindingUp {
 public:
  WindingUp();
  ~WindingUp();
  WindingUp(const WindingUp&) = delete;
  WindingUp& operator=(const WindingUp&) = delete;
};

}  // namespace kg::gate
