// The sizes and alignments at which index arithmetic goes wrong.
#pragma once

#include <cstddef>
#include <vector>

namespace kg {

// Sorted: 0, 1, and one below, at and above a vector, a warp, a block, and a block of vectors; primes; and
// two sizes that fill a whole number of 256 bytes but no whole block.
std::vector<std::size_t> awkward_sizes(std::size_t block = 256);

struct Shape {
  std::size_t rows;
  std::size_t columns;
};

// Empty, thin, ragged around a tile, and with more rows or columns than gridDim.y can count, even if a block
// takes as many as `tile` of them.
std::vector<Shape> awkward_shapes(std::size_t tile = 32);

// A batch of matrices, or a block of space.
struct Volume {
  std::size_t layers;
  std::size_t rows;
  std::size_t columns;
};

// As the shapes, and with more layers than gridDim.z can count.
std::vector<Volume> awkward_volumes(std::size_t tile = 8);

// An m × k matrix times a k × n matrix.
struct Product {
  std::size_t m;
  std::size_t n;
  std::size_t k;
};

// Each of the three in turn is empty, 1, and ragged around its tile. There are also a long k, and more rows
// and more columns than gridDim.y can count.
std::vector<Product> awkward_products(std::size_t tile = 32, std::size_t tile_k = 16);

// Every element offset within 16 bytes, for Layout::offset.
template <class T>
std::vector<std::size_t> pointer_offsets() {
  std::vector<std::size_t> offsets;
  for (std::size_t offset = 0; offset * sizeof(T) < 16; ++offset) offsets.push_back(offset);
  return offsets;
}

}  // namespace kg
