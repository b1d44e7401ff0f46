// The products of scores.h, on the matrix unit.
//
// The unit reads each lane as two bf16 numbers. If a float's low 16 bits are zero, those numbers are
// zero and the float itself. So rounded floats can be multiplied as they are. That wastes half of
// the unit's work, but nothing has to be packed.
#pragma once
#include "amx.h"
#include "tile.h"

// Rounds floats to bf16, which leaves their low 16 bits zero.
static inline vec as_factor(vec x) { return (vec)(((uvec)x + 0x8000) & 0xffff0000); }

// One head's keys or values, rounded to bf16. `turned` is a copy with each 16 tokens transposed.
struct Keys {
  Matrix plain, turned;
  explicit Keys(int rows) : plain(rows), turned(rows) {}
  void read(const float* from, int rows, int stride) {
    plain.read(from, 0, rows, stride);
    for (int i = 0; i < rows * PARTS; i++) plain.data[i] = as_factor(plain.data[i]);
  }
  void prepare_to_gather(int rows) {
    for (int i = 0; i < rows; i += LANES)
      for (int p = 0; p < PARTS; p++) transpose(plain.row(i) + p, PARTS, turned.row(i) + p * LANES, 1);
  }
};

// scores = keys x queries
static void dot(const Tile& tile, vec* scores, Keys& keys, Matrix& queries) {
  vec columns[DIM];
  for (int p = 0; p < PARTS; p++) transpose(queries.row(tile.first) + p, PARTS, columns + p * LANES, 1);
  for (vec& column : columns) column = as_factor(column);
  for (int run = 0; run < 2; run++) {
    const int j = tile.begin[run];
    multiply_squares({(float*)(scores + j), LANES}, {}, {(float*)keys.plain.row(j), DIM}, {(float*)columns, LANES},
                     tile.end[run] - j, LANES, DIM);
  }
}

// keys += scores x queries
static void scatter(const Tile& tile, Matrix& keys, const vec* scores, Matrix& queries, float*) {
  vec rows[LANES * PARTS];
  for (int i = 0; i < LANES * PARTS; i++) rows[i] = as_factor(queries.row(tile.first)[i]);
  for (int run = 0; run < 2; run++) {
    const int j = tile.begin[run];
    const Squares sums{(float*)keys.row(j), DIM};
    multiply_squares(sums, sums, {(float*)(scores + j), LANES}, {(float*)rows, DIM}, tile.end[run] - j, DIM, LANES);
  }
}

// queries = scores^T x keys, which is computed as its transpose and then turned back.
static void gather(const Tile& tile, Matrix& queries, vec* scores, Keys& keys) {
  vec columns[DIM];
  const Squares sums{(float*)columns, LANES};
  for (int run = 0; run < 2; run++) {
    const int j = tile.begin[run];
    if (run == 0 || j < tile.end[run])
      multiply_squares(sums, run ? sums : Squares{}, {(float*)keys.turned.row(j), LANES, LANES * DIM},
                       {(float*)(scores + j), LANES}, DIM, LANES, tile.end[run] - j);
  }
  for (int p = 0; p < PARTS; p++) transpose(columns + p * LANES, 1, queries.row(tile.first) + p, PARTS);
}
