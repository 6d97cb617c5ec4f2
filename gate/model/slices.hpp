// How kernelgate and a program built with the kit take turns on a card: lines of text over a socket.
//
//   program            kernelgate
//   ready NAME                       its benchmark is set up, and it waits
//                      slice CORE    time it for about 3 ms, starting on that core of the host
//   SECONDS SAMPLES                  their median, and how many there were
//                      check         launch it once more, for the check of its results
//   done
//                      next          finish it and set up the next, while the other side does the same
#pragma once

#include <string_view>

namespace kg::gate {

// The socket's descriptor, or kAnnounce. The number is the protocol's version: a side that does not know the
// variable is measured a process at a time.
inline constexpr const char* kSlicesVariable = "KERNELGATE_SLICES_1";
// Asks the program to print kAnnouncement and the name, for each benchmark that can take turns.
inline constexpr std::string_view kAnnounce = "announce";
inline constexpr std::string_view kAnnouncement = "takes turns: ";

inline constexpr std::string_view kReady = "ready ";
inline constexpr std::string_view kSlice = "slice";
inline constexpr std::string_view kCheck = "check";
inline constexpr std::string_view kDone = "done";
inline constexpr std::string_view kNext = "next";

}  // namespace kg::gate
