// The same bytes, reached in different orders and through different paths.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/launch_shape.hpp"

namespace kernels {

// Copies every element, with neighbouring threads `stride` elements apart. 1 is coalesced. With more, a warp
// uses only part of each 32-byte sector that it fetches, and later blocks fetch the sector again.
void copy_with_stride(const float* in, float* out, std::size_t count, unsigned stride, cudaStream_t stream);

// out[c][r] = in[r][c]
//   naive           coalesced reads, and writes a whole row apart
//   tiled           through a tile in shared memory, so that both are coalesced; a tile's column lies in one
//   bank tiled_padded    one more float in each row of the tile spreads its columns over all banks
enum class Transpose : std::uint8_t { naive, tiled, tiled_padded };
void transpose(Transpose version, const float* in, float* out, std::size_t rows, std::size_t columns,
               cudaStream_t stream);

// Reads an array of floats through the texture unit.
class Texture {
 public:
  // `data` must be aligned as cudaMalloc's is. A T4 takes at most 2^27 elements.
  Texture(const float* data, std::size_t count);
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  [[nodiscard]] cudaTextureObject_t get() const { return texture_; }

 private:
  cudaTextureObject_t texture_ = 0;
};

// out[i] = the sum of weights[k] * in[i + k - kStencilRadius], with zeros beyond the ends.
inline constexpr int kStencilRadius = 8;
inline constexpr int kStencilTaps = 2 * kStencilRadius + 1;

struct Stencil {
  const float* in;
  const float* weights;  // on the device
  float* out;
  std::size_t count;
};

void stencil_global(const Stencil& stencil, cudaStream_t stream);
// The weights go to constant memory, where they are operands and not loads. There is one copy of them on a
// device, so calls with different weights must be ordered.
void stencil_constant(const Stencil& stencil, cudaStream_t stream);
// `input` is a texture over stencil.in.
void stencil_texture(const Stencil& stencil, const Texture& input, cudaStream_t stream);

}  // namespace kernels
