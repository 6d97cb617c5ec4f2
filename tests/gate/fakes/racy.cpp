// fake_racy HOW
//
// Stands in for a test and for the library that delays it. Its one kernel has ten sites.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "model/delays.hpp"

int main(int /*count*/, char** words) {
  using namespace kg::gate;
  const std::string how = words[1];
  const char* setting = std::getenv(kRaceFolderVariable);
  if (setting == nullptr || how == "uses-no-cuda") return how == "always-fails" ? 1 : 0;
  const std::string folder = setting;

  int delays = 0;
  bool is_late = false;
  std::ifstream schedule{folder + '/' + kScheduleFile, std::ios::binary};
  for (ScheduledDelay next; schedule.read(reinterpret_cast<char*>(&next), sizeof next); ++delays)
    is_late = is_late || (next.delay.first <= 0x50 && 0x50 <= next.delay.last);

  std::ofstream account{folder + '/' + std::to_string(getpid()) + kActivityExtension};
  account << "delays " << (how == "differs" ? 0 : delays) << '\n';
  if (how == "is-refused") {
    account << "problem sanitizerPatchModule failed with error 14\n";
    return 1;
  }
  if (how == "has-no-lines" && std::getenv(kPatchAllVariable) == nullptr) {
    account << "unpatched _Z4scanPi\n";
    return 0;
  }
  if (how == "calls-a-library") account << "unpatched gemm\n";
  if (how == "copies-in-a-graph") account << "copy-node\n";
  account << "kernel 1 100 - _Z4scanPi\n";
  for (int site = 0; site < 10; ++site) account << "site " << 16 * site << " 1\n";
  if (how != "always-fails" && !(is_late && (how == "races" || how == "has-no-lines"))) return 0;
  std::cout << "noise\nscan_test.cpp:9: Failure\nthe sums differ\n";
  return 1;
}
