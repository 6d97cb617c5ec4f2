#include "bench/turns.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "model/run.hpp"
#include "model/slices.hpp"
#include "model/statistics.hpp"

namespace kg::detail {
namespace {

std::string setting() {
  const char* value = std::getenv(gate::kSlicesVariable);
  return value == nullptr ? "" : value;
}

int channel() {
  static const auto descriptor = static_cast<int>(std::strtol(setting().c_str(), nullptr, 10));
  return descriptor;
}

// Without kernelgate at the other end nobody wants the results.
void say(const std::string& line) {
  const std::string text = line + '\n';
  if (send(channel(), text.data(), text.size(), MSG_NOSIGNAL) != static_cast<ssize_t>(text.size()))
    std::_Exit(EXIT_FAILURE);
}

std::string hear() {
  std::string line;
  for (char letter = 0; letter != '\n';) {
    const ssize_t count = read(channel(), &letter, 1);
    if (count == 0 || (count < 0 && errno != EINTR)) std::_Exit(EXIT_FAILURE);
    if (count == 1 && letter != '\n') line += letter;
  }
  return line;
}

// A shared host's cores differ in speed, and each process tends to stay on its own. The thread is not left
// pinned, because threads that it starts would be too. If it cannot move, the slice is only noisier.
void move_to_core(std::size_t core) {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !CPU_ISSET(core, &allowed)) return;
  cpu_set_t only{};
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

std::vector<double> slice(const std::function<double()>& sample, const std::function<double()>& now) {
  constexpr double kSliceSeconds = 0.003;
  constexpr std::size_t kMostSamples = 40;
  const double start = now();
  // The first sample meets the other process's context and caches. It counts only if it is too long for that
  // to show.
  constexpr double kLongSeconds = 0.001;
  constexpr double kTooLongToRepeatSeconds = 0.010;
  const double first = sample();
  if (now() - start > kTooLongToRepeatSeconds) return {first};
  std::vector<double> samples{sample()};
  if (samples.front() > kLongSeconds) samples.push_back(first);
  while (samples.size() < kMostSamples && now() - start < kSliceSeconds) samples.push_back(sample());
  return samples;
}

}  // namespace

void announce_turns(const std::string& name) {
  if (setting() == gate::kAnnounce) fmt::print("{}{}\n", gate::kAnnouncement, name);
}

bool takes_turns() {
  return !setting().empty() && setting() != gate::kAnnounce;
}

Sampled take_turns(const std::string& name, const std::function<double()>& sample,
                   const std::function<double()>& now, const std::function<void()>& launch_for_check) {
  Sampled sampled;
  std::vector<double> slices;
  say(std::string{gate::kReady} + name);
  for (std::string request = hear(); request != gate::kNext; request = hear()) {
    if (request == gate::kCheck) {
      launch_for_check();
      say(std::string{gate::kDone});
    } else {
      if (request != gate::kSlice) move_to_core(std::stoul(request.substr(gate::kSlice.size())));
      const std::vector<double> samples = slice(sample, now);
      sampled.samples.insert(sampled.samples.end(), samples.begin(), samples.end());
      slices.push_back(gate::median(samples));
      say(fmt::format("{} {}", slices.back(), samples.size()));
    }
  }
  for (std::size_t i = 0; i < gate::kRepetitions; ++i)
    sampled.repetitions.push_back(slices.at(i * slices.size() / gate::kRepetitions));
  return sampled;
}

}  // namespace kg::detail
