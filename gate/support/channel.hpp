// Lines of text to and from a child process.
#pragma once

#include <optional>

#include "support/files.hpp"

namespace kg::gate {

class Channel {
 public:
  Channel();

  // The child's end. Close ours of it once the child has started, so that its exit shows.
  [[nodiscard]] int other_end() const { return other_end_.get(); }
  void close_other_end() { other_end_.reset(); }

  // A child that has gone shows in the next receive.
  void send(std::string_view line) const;
  // Nothing if the child has gone, or `keep_waiting`, which is asked now and then, says no.
  std::optional<std::string> receive(const std::function<bool()>& keep_waiting);

 private:
  Descriptor own_end_{-1};
  Descriptor other_end_{-1};
  std::string received_;
};

}  // namespace kg::gate
