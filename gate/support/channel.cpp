#include "support/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace kg::gate {

Channel::Channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error{errno, std::generic_category(), "making a socket"};
  own_end_.reset(ends[0]);
  other_end_.reset(ends[1]);
}

void Channel::send(std::string_view line) const {
  const std::string text = std::string{line} + '\n';
  ::send(own_end_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Channel::receive(const std::function<bool()>& keep_waiting) {
  constexpr int kPatienceMs = 20;
  while (received_.find('\n') == std::string::npos) {
    pollfd request{.fd = own_end_.get(), .events = POLLIN};
    if (poll(&request, 1, kPatienceMs) <= 0) {
      if (!keep_waiting()) return std::nullopt;
      continue;
    }
    std::array<char, 4096> chunk{};
    const ssize_t count = read(own_end_.get(), chunk.data(), chunk.size());
    if (count <= 0) return std::nullopt;
    received_.append(chunk.data(), static_cast<std::size_t>(count));
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  return line;
}

}  // namespace kg::gate
