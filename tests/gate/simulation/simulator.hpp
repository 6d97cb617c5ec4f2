// A seeded simulation of a card, on which the gate runs without starting a process.
#pragma once

#include <array>

#include "model/verdict.hpp"

namespace simulation {

// How the times of unchanged code differ between processes.
struct Card {
  const char* name = "";
  double noise = 0;       // the standard deviation, as a fraction
  double slow_share = 0;  // of the processes, which run at a second speed, 8% slower
  double drift = 0;       // how far the clock wanders, between gates and within one
  double tick_us = 0;     // with a tick, each benchmark takes 2 µs and not 500
};

inline constexpr Card kQuiet{"0.3% noise", 0.003};
inline constexpr Card kNoise1{"1% noise", 0.01};
inline constexpr Card kNoise3{"3% noise", 0.03};
inline constexpr Card kNoise5{"5% noise", 0.05};
inline constexpr Card kNoise10{"10% noise", 0.10};
inline constexpr Card kTwoSpeeds{"two speeds", 0.005, 0.25};
inline constexpr Card kDrift{"drift", 0.01, 0, 0.03};
inline constexpr Card kTicks{"timer ticks", 0.005, 0, 0, 0.032};
inline constexpr std::array kCards{kQuiet, kNoise1, kNoise3, kNoise5, kNoise10, kTwoSpeeds, kDrift, kTicks};

// What a change does to the program's first benchmark.
struct Change {
  double slowdown = 0;
  double share = 1;      // of the processes that have it
  double slow_call = 1;  // one call in ten takes so many times as long
};

enum class Against : std::uint8_t { baseline, base };

// A program with some benchmarks, on one card.
struct Setup {
  Card card;
  Against against = Against::base;
  int benchmarks = 20;
};

// The outcomes of many gates, as shares of them. Each gate has a baseline of its own, recorded as `kernelgate
// update` would.
struct Rates {
  double green = 0;
  double red = 0;
  double red_within_five = 0;  // pairs or processes
  double runs = 0;             // the mean number of them, for the first benchmark
};
Rates rates_of(const Setup& setup, const Change& change, unsigned gates);

// Each trial runs an unchanged gate, and then one with the slowdown that it called detectable, against the
// same baseline and at the same clock.
struct Power {
  double detectable = 0;  // the median
  double red = 0;
};
Power power_at_detectable(const Setup& setup, unsigned trials);

}  // namespace simulation
