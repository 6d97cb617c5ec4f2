#pragma once

#include <cstddef>
#include <cstdint>

namespace kernels {

// The widest load, and the unit of the copy engine.
inline constexpr int kVectorBytes = 16;

// Every row of a packed matrix starts on a 16-byte boundary.
template <class T>
bool rows_are_aligned(const T* matrix, std::size_t columns = 0) {
  return reinterpret_cast<std::uintptr_t>(matrix) % kVectorBytes == 0 &&
         columns * sizeof(T) % kVectorBytes == 0;
}

}  // namespace kernels
