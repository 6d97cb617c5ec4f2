#pragma once

#include <cstddef>
#include <cstdint>

// Feeds the bytes to every reader, and what they accept to the judge and the reports. Only InputError may
// come of it.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
