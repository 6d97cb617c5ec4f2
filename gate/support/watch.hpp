// Notices which of some files are opened, by any process. It needs no privilege.
#pragma once

#include <map>
#include <set>
#include <thread>

#include "support/files.hpp"

namespace kg::gate {

class Watch {
 public:
  // A link among them is not followed. Throws Stop if the system cannot watch that many folders.
  explicit Watch(const std::vector<std::filesystem::path>& files);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // Ends the watch. If the system has lost count, all the files are taken as opened.
  const std::set<std::filesystem::path>& opened();

 private:
  void read_events();

  Descriptor events_{-1};
  Descriptor end_{-1};
  std::map<std::pair<int, std::string>, std::filesystem::path>
      files_;  // by their folder's watch and their name
  std::set<std::filesystem::path> opened_;
  std::thread reader_;  // the system keeps only so many events
};

}  // namespace kg::gate
