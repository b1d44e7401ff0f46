// Helpers that lay out the two factors of a dense matrix product in memory.
#pragma once
#include "vectors.h"

enum { QKV, ATTN_OUT, MLP_IN, MLP_OUT };  // the order in which Python gives a block's weights

// Returns a matrix's transpose, with `gap` unused floats after each of its rows.
// `rows`, `columns` and `gap` must be multiples of LANES.
static Floats transposed(const float* from, int rows, int columns, int gap = 0) {
  const int stride = rows + gap;
  Floats to(stride * columns);
  for (int i = 0; i < rows; i += LANES)
    for (int j = 0; j < columns; j += LANES) {
      vec square[LANES];
      for (int k = 0; k < LANES; k++) square[k] = load(from + (i + k) * columns + j);
      transpose(square, 1, (vec*)(to.data() + j * stride + i), stride / LANES);
    }
  return to;
}

// Packs the vector at `at` and the one in the next row into one operand (see `down` in vectors.h).
// If this is the `last` row, the next one counts as zero.
static inline vec packed_rows(const float* at, int stride, bool last) {
  const vec pair[] = {load(at), PACK == 1 || last ? vec{} : load(at + stride)};
  return down(pair, 1);
}

// Returns working space for `count` floats, which is valid until this thread calls again.
static float* scratch(size_t count) {
  static thread_local Floats space(0);
  if (space.vectors.size() * LANES < count) space = Floats(count);
  return space.data();
}
