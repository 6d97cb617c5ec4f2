#include "support/watch.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "model/verdict.hpp"

namespace kg::gate {
namespace {

IsolationError cannot_watch() {
  return IsolationError{
      fmt::format("Nothing shows that each side reads only its own files, because inotify failed: {}.",
                  errno == ENOSPC ? "too many watches" : std::strerror(errno)),
      "Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances on the runner."};
}

}  // namespace

Watch::Watch(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) return;
  events_.reset(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (events_.get() < 0) throw cannot_watch();
  end_.reset(eventfd(0, EFD_CLOEXEC));
  if (end_.get() < 0) throw cannot_watch();
  std::map<std::string, int> folders;
  for (const std::filesystem::path& file : files) {
    const auto [folder, is_new] = folders.try_emplace(file.parent_path());
    if (is_new) {
      folder->second = inotify_add_watch(events_.get(), folder->first.c_str(), IN_OPEN | IN_ONLYDIR);
      if (folder->second < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES) throw cannot_watch();
    }
    if (folder->second >= 0) files_[{folder->second, file.filename()}] = file;
  }
  reader_ = std::thread{[this] {
    std::array<pollfd, 2> waits{
        {{.fd = events_.get(), .events = POLLIN}, {.fd = end_.get(), .events = POLLIN}}};
    while (waits[1].revents == 0) {
      poll(waits.data(), waits.size(), -1);
      read_events();
    }
  }};
}

Watch::~Watch() {
  opened();
}

const std::set<std::filesystem::path>& Watch::opened() {
  if (reader_.joinable()) {
    eventfd_write(end_.get(), 1);
    reader_.join();
  }
  return opened_;
}

void Watch::read_events() {
  std::array<char, 65536> buffer{};
  for (ssize_t count = 0; (count = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    inotify_event event{};
    for (std::size_t at = 0; at < static_cast<std::size_t>(count); at += sizeof event + event.len) {
      std::memcpy(&event, &buffer.at(at), sizeof event);
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        for (const auto& [place, file] : files_) opened_.insert(file);
      }
      if (event.len == 0) continue;
      if (const auto found = files_.find({event.wd, &buffer.at(at + sizeof event)}); found != files_.end())
        opened_.insert(found->second);
    }
  }
}

}  // namespace kg::gate
