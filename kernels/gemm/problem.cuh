// A product as the kernels see it.
#pragma once

#include "common/tiles.cuh"
#include "gemm/checks.hpp"
#include "kernelgate/cuda/error.hpp"

namespace kernels {

template <class In>
struct Operands {
  explicit Operands(const Gemm<In>& problem)
      : a{problem.a, static_cast<int>(problem.shape.m), static_cast<int>(problem.shape.k)},
        b{problem.b, static_cast<int>(problem.shape.n), static_cast<int>(problem.shape.k)},
        c(problem.c) {}

  __device__ int depth() const { return a.columns; }
  __device__ bool contains(int row, int column) const { return row < a.rows && column < b.rows; }
  __device__ GemmOutput<In>& at(int row, int column) const { return c[std::size_t(row) * b.rows + column]; }

  Matrix<In> a;
  Matrix<In> b;
  GemmOutput<In>* c;
};

struct Place {
  int row;
  int column;
};

// The first element of tile number `tile`. Tiles are numbered down bands of a few rows, so that those that
// run together cover a patch near a square, and share their rows of a and b in L2.
template <int TileM, int TileN>
__device__ Place place_of_tile(unsigned tile, int m, int n) {
  constexpr unsigned kBand = 8;
  const unsigned across = tiles_for(n, TileN);
  const unsigned top = tile / across / kBand * kBand;
  const unsigned height = min(kBand, tiles_for(m, TileM) - top);
  const unsigned within = tile - top * across;
  return {static_cast<int>(top + within % height) * TileM, static_cast<int>(within / height) * TileN};
}

template <int TileM, int TileN, class In>
__device__ Place place_of_block(const Operands<In>& operands) {
  return place_of_tile<TileM, TileN>(blockIdx.x, operands.a.rows, operands.b.rows);
}

}  // namespace kernels
