// Attention's three products, on vector registers. scores_amx.h has the same on a matrix unit.
#pragma once
#include "tile.h"

// out[m] (+)= sum over k of a[m * a_row + k * a_col] * b[k], for ROWS rows. The rows of b and
// out are WIDTH vectors long. Every product in attention is a call to this function.
template <int ROWS, int a_row, int a_col, int WIDTH, bool accumulate>
static inline void multiply(vec* out, const float* a, const vec* b, int depth) {
  // As many sums at once as fit the registers.
  constexpr int ACROSS = WIDTH % 2 ? 1 : 2, DOWN = std::min(ROWS, (LANES == 16 ? 16 : 8) / ACROSS);
  for (int row = 0; row < ROWS; row += DOWN)
    for (int column = 0; column < WIDTH; column += ACROSS) {
      vec total[DOWN][ACROSS], *to = out + row * WIDTH + column;
#pragma GCC unroll 16
      for (int m = 0; m < DOWN; m++)
        for (int c = 0; c < ACROSS; c++) total[m][c] = accumulate ? to[m * WIDTH + c] : vec{};
      for (int k = 0; k < depth; k++) {
        vec factors[ACROSS];
        for (int c = 0; c < ACROSS; c++) factors[c] = held(b[k * WIDTH + column + c]);
#pragma GCC unroll 16
        for (int m = 0; m < DOWN; m++)
          for (int c = 0; c < ACROSS; c++)
            total[m][c] = add_product(total[m][c], a + (row + m) * a_row + k * a_col, factors[c]);
      }
#pragma GCC unroll 16
      for (int m = 0; m < DOWN; m++)
        for (int c = 0; c < ACROSS; c++) to[m * WIDTH + c] = total[m][c];
    }
}

// One head's keys or values. In bf16, a product needs pairs packed along its summed axis, so there
// are two more copies: one packed along the tokens, and one along the dimensions. In fp32, `plain`
// serves for both.
struct Keys {
  Matrix plain, tokens, dims;
  explicit Keys(int rows) : plain(rows), tokens(PACK > 1 ? rows : 0), dims(PACK > 1 ? rows : 0) {}
  Matrix& by_token() { return PACK > 1 ? tokens : plain; }
  float* by_dim() { return (float*)(PACK > 1 ? dims : plain).row(0); }
  void read(const float* from, int rows, int stride) {
    plain.read(from, 0, rows, stride);
    if (PACK == 1) return;
    for (int i = 0; i < rows * PARTS; i++) across(by_dim() + i * LANES / PACK, plain.data[i]);
  }
  void prepare_to_gather(int rows) {
    if (PACK == 1) return;
    for (int i = 0; i < rows; i += PACK)
      for (int p = 0; p < PARTS; p++) tokens.row(i / PACK)[p] = down(plain.row(i) + p, PARTS);
  }
};

// Prepares scores to be a factor of a product. Only the version in scores_amx.h has to round them.
static inline vec as_factor(vec x) { return x; }

// scores = keys x queries
static void dot(const Tile& tile, vec* scores, Keys& keys, Matrix& queries) {
  vec columns[DIM];
  for (int p = 0; p < PARTS; p++) transpose(queries.row(tile.first) + p, PARTS, columns + p * LANES, 1);
  for (int d = 0; d < DIM; d += PACK) columns[d / PACK] = down(columns + d, 1);
  tile.each_key(GROUP, [&](int j) {
    multiply<GROUP, DIM / PACK, 1, 1, false>(scores + j, keys.by_dim() + j * DIM / PACK, columns, DIM / PACK);
  });
}

// keys += scores x queries
static void scatter(const Tile& tile, Matrix& keys, const vec* scores, Matrix& queries, float* packed) {
  vec rows[LANES * PARTS];
  for (int i = 0; i < LANES; i += PACK)
    for (int p = 0; p < PARTS; p++) rows[i / PACK * PARTS + p] = down(queries.row(tile.first + i) + p, PARTS);
  if (PACK == 1) packed = (float*)scores;
  else tile.each_key(1, [&](int j) { across(packed + j * LANES / PACK, scores[j]); });
  tile.each_key(GROUP, [&](int j) {
    multiply<GROUP, LANES / PACK, 1, PARTS, true>(keys.row(j), packed + j * LANES / PACK, rows, LANES / PACK);
  });
}

// queries = scores^T x keys, where the queries held zeros. This overwrites the scores.
static void gather(const Tile& tile, Matrix& queries, vec* scores, Keys& keys) {
  if (PACK > 1) tile.each_key(PACK, [&](int j) { scores[j / PACK] = down(scores + j, 1); });
  for (int run = 0; run < 2; run++) {
    const int begin = tile.begin[run] / PACK, end = tile.end[run] / PACK;
    multiply<LANES, 1, LANES, PARTS, true>(queries.row(tile.first), (float*)(scores + begin),
                                           keys.by_token().row(begin), end - begin);
  }
}
