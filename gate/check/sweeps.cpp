#include "kernelgate/check/sweeps.hpp"

#include <set>
#include <stdexcept>

#include "check/poison.hpp"

namespace kg {
namespace {

// One more than gridDim.y or gridDim.z can cover in blocks of that many. A test's plain run finds what goes
// wrong there, so the sanitizer and the delays are spared the size.
std::size_t past_the_grid(std::size_t tile) {
  constexpr std::size_t kMostBlocks = 65535;
  return (detail::under_sanitizer() || detail::under_delays() ? 2 : kMostBlocks) * tile + 1;
}

}  // namespace

std::vector<std::size_t> awkward_sizes(std::size_t block) {
  if (block == 0) throw std::invalid_argument("awkward_sizes needs a block of at least one thread");
  std::set<std::size_t> sizes{0, 1, 2, 97, 1009, 10007, 100003};
  // Floats and halves that end on a 256-byte boundary, and so right against unmapped memory, inside a block.
  sizes.insert({64, 128});
  for (const std::size_t width : {std::size_t{4}, std::size_t{8}, std::size_t{16}, std::size_t{32}, block,
                                  2 * block, 4 * block, std::size_t{65536}}) {
    sizes.insert({width - 1, width, width + 1});
  }
  return {sizes.begin(), sizes.end()};
}

std::vector<Shape> awkward_shapes(std::size_t tile) {
  if (tile == 0) throw std::invalid_argument("awkward_shapes needs a tile of at least one element");
  return {{0, 0},
          {0, 5},
          {5, 0},
          {1, 1},
          {1, 97},
          {97, 1},
          {tile, tile},
          {tile - 1, tile + 1},
          {tile + 1, tile - 1},
          {2 * tile + 1, 3 * tile},
          {101, 211},
          {128, 37},
          {65536, 3},
          {65537, 4},
          {3, 65537},
          {past_the_grid(tile), 1},
          {1, past_the_grid(tile)}};
}

std::vector<Volume> awkward_volumes(std::size_t tile) {
  if (tile == 0) throw std::invalid_argument("awkward_volumes needs a tile of at least one element");
  const std::size_t many = past_the_grid(tile);
  return {{0, 3, 5},
          {3, 0, 5},
          {3, 5, 0},
          {1, 1, 1},
          {tile, tile, tile},
          {tile + 1, tile - 1, 2 * tile + 1},
          {tile - 1, 2 * tile + 1, tile + 1},
          {2 * tile + 1, tile + 1, tile - 1},
          {7, 37, 101},
          {65537, 2, 3},
          {2, 65537, 3},
          {many, 1, 1},
          {1, many, 1},
          {1, 1, many}};
}

std::vector<Product> awkward_products(std::size_t tile, std::size_t tile_k) {
  if (tile == 0 || tile_k == 0)
    throw std::invalid_argument("awkward_products needs tiles of at least one element");
  std::vector<Product> products{{1, 1, 1}, {tile, tile, tile_k}, {2 * tile + 1, tile + 3, 3 * tile_k + 1}};
  for (const std::size_t size : std::set<std::size_t>{0, 1, tile - 1, tile + 1, 3 * tile})
    products.insert(products.end(), {{size, tile, tile_k}, {tile, size, tile_k}});
  for (const std::size_t k :
       std::set<std::size_t>{0, 1, tile_k - 1, tile_k + 1, 2 * tile_k, 3 * tile_k, 64 * tile_k + 1})
    products.push_back({tile, tile, k});
  products.insert(products.end(),
                  {{65537, 3, 2}, {3, 65537, 2}, {past_the_grid(tile), 1, 2}, {1, past_the_grid(tile), 2}});
  return products;
}

}  // namespace kg
