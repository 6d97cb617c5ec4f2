// The one way in which bad input ends a command.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace kg::gate {

// Bad usage, or a file that cannot be read or written: exit code 2. The message names the file and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(std::string_view place, std::string_view cause)
      : std::runtime_error(std::string{place} + ": " + std::string{cause}) {}
};

}  // namespace kg::gate
