// Makes a lack of memory an error that names itself, wherever it strikes.
#pragma once

namespace kg::gate::commands {

// From now on a failed allocation throws a std::bad_alloc with a plain message. Where nothing may throw, as
// in a destructor, it ends the process with that message and `exit_code`.
void handle_lack_of_memory(int exit_code);

// Streams catch that exception, and go on with less text. This throws it again if any allocation has failed.
void throw_if_memory_ran_out();

}  // namespace kg::gate::commands
