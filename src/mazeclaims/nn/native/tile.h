// A tile of attention: LANES queries, the keys that they see, and the softmax over those.
#pragma once
#include "vectors.h"

// Returns 2^x for x <= 0, to a relative error of 4e-6. A masked key's score gives exactly zero.
static inline vec power_of_two(vec x) {
#if AMX  // the matrix unit uses only eight bits of the result, so an error of 1e-4 will do
  vec part = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
  vec grown = 1.f + part * (.695117f + part * (.227645f + part * .077067f));
  return (vec)((uvec)_mm512_scalef_ps(grown, x) & 0xffff0000);
#else
  vec shifted = x + 12582912.f;  // 1.5 * 2^23: the low bits now hold round(x)
  vec f = x - (shifted - 12582912.f);
  vec p = 1.f + f * (.6931472f + f * (.2402265f + f * (.0555041f + f * (.0096181f + f * .0013334f))));
  return x > -60.f ? (vec)((uvec)p + ((uvec)shifted << 23)) : vec{};
#endif
}

// One head's vectors for a run of tokens, followed by enough zero rows for a whole tile.
struct Matrix {
  std::vector<vec> data;
  explicit Matrix(int rows) : data((rows + SPARE) * PARTS) {}
  vec* row(int i) { return &data[i * PARTS]; }
  void read(const float* from, int begin, int end, int stride) {
    for (int i = begin; i < end; i++, from += stride)
      for (int p = 0; p < PARTS; p++) row(i)[p] = load(from + p * LANES);
  }
  void write(float* to, int begin, int end, int stride, float scale = 1) {
    for (int i = begin; i < end; i++, to += stride)
      for (int p = 0; p < PARTS; p++) store(to + p * LANES, row(i)[p] * scale);
  }
  void clear(int begin = 0) { std::fill(data.begin() + begin * PARTS, data.end(), vec{}); }
};

// LANES queries, and the two runs of keys that they can see: query i sees key j if j <= i
// and (j < shared or j >= block_start[i]). `scores[j]` holds key j's number for each query.
struct Tile {
  static constexpr float NEVER = -1e30f;  // the score of a masked key
  int first, begin[2], end[2];  // `first` is the first query's row in its matrix
  ivec query, start;            // each query's token, in rising order, and that token's block_start

  Tile(int first, int tokens, int shared, const int64_t* block_start, const int* token_of) : first(first) {
    for (int i = 0; i < LANES; i++) {
      const int row = std::min(first + i, tokens - 1);
      query[i] = token_of ? token_of[row] : row;
      start[i] = block_start[query[i]];
    }
    const int stop = (query[LANES - 1] + GROUP) / GROUP * GROUP;
    begin[0] = 0, end[0] = std::min(stop, (shared + GROUP - 1) / GROUP * GROUP);
    begin[1] = std::max(end[0], start[0] / GROUP * GROUP), end[1] = stop;
  }
  // Calls visit(j) for every `step`-th key j in both runs.
  template <class Visit>
  void each_key(int step, Visit visit) const {
    for (int run = 0; run < 2; run++)
      for (int j = begin[run]; j < end[run]; j += step) visit(j);
  }
  // Masks the scores that `mask`, as (query, key), marks. Most queries have no mark and are skipped.
  void hide(vec* scores, const bool* mask, int tokens, int mask_width) const {
    for (int i = 0; i < LANES && first + i < tokens; i++) {
      const bool* row = mask + query[i] * mask_width;
      if (!std::memchr(row, true, query[i])) continue;
      for (int j = 0; j < query[i]; j++)
        if (row[j]) scores[j][i] = NEVER;
    }
  }
  // Masks the scores, and replaces each with 2^(scale * (score - highest score)). That is the softmax
  // without its division. Returns 1 / total for each query, by which the caller must multiply.
  vec softmax(vec* scores, int shared, float scale) const {
    const vec hidden = vec{} + NEVER;
    for (int run = 0; run < 2; run++)
      for (int j = std::max(begin[run], std::min(shared, (int)query[0])); j < end[run]; j++) {
        scores[j] = query >= j ? scores[j] : hidden;
        if (j >= shared) scores[j] = start <= j ? scores[j] : hidden;
      }
    vec tops[4] = {hidden, hidden, hidden, hidden}, totals[4] = {};  // four at once hide the latency
    each_key(4, [&](int j) {
      for (int i = 0; i < 4; i++) tops[i] = scores[j + i] > tops[i] ? scores[j + i] : tops[i];
    });
    for (int i = 1; i < 4; i++) tops[0] = tops[i] > tops[0] ? tops[i] : tops[0];
    const vec offset = tops[0] * scale;
    each_key(4, [&](int j) {
      for (int i = 0; i < 4; i++) totals[i] += scores[j + i] = power_of_two(scores[j + i] * scale - offset);
    });
    return 1.f / (totals[0] + totals[1] + totals[2] + totals[3]);
  }
  // Multiplies the row of each of the tile's queries by that query's factor.
  void scale_rows(Matrix& queries, vec factors) const {
    for (int i = 0; i < LANES; i++)
      for (int p = 0; p < PARTS; p++) queries.row(first + i)[p] *= factors[i];
  }
};
