// Attention on packed rows, forward and backward.
#pragma once
#include "vectors.h"
#if AMX
#include "scores_amx.h"
#else
#include "scores.h"
#endif

// Computes attention for one row at a time, and owns the working space, which all rows reuse.
struct Attention {
  int tokens, heads, shared, keep;  // a caller may lower `tokens` for a shorter row
  const int mask_width = tokens;
  Keys k{tokens}, v{tokens};
  // `o` holds a head's output in the forward pass, and that output's gradient in the backward pass.
  Matrix q{tokens}, o{tokens}, dq{tokens}, dk{tokens}, dv{tokens};
  // `weights` are the attention weights of one tile, and `slopes` the gradients of its scores.
  Matrix weights{tokens}, slopes{tokens}, scratch{tokens};

  // Runs the forward pass if d_y is null, and otherwise the backward pass.
  //   qkv       the queries, keys and values, as (tokens, 3, heads, DIM). Only the last `keep` queries are read.
  //   d_y       the gradient of attention's output
  //   out       receives the output, as (keep, heads, DIM), or in the backward pass the gradient of qkv
  //   token_of  for each of those queries' places in qkv, the token that it belongs to, if that is another
  //   hidden    a mask (query, key) that is true where attention is forbidden
  void operator()(const float* qkv, const int64_t* block_start, const float* d_y, float* out,
                  const int* token_of = nullptr, const bool* hidden = nullptr) {
    const int width = heads * DIM, skip = tokens - keep;
    const float scale = 1 / __builtin_sqrtf(DIM), log2e = 1.44269504f;
    vec *weights = this->weights.row(0), *slopes = this->slopes.row(0);
    for (int at = 0; at < width; at += DIM) {  // one head at a time
      q.read(qkv + skip * 3 * width + at, skip, tokens, 3 * width);
      k.read(qkv + width + at, tokens, 3 * width);
      v.read(qkv + 2 * width + at, tokens, 3 * width);
      (d_y ? k : v).prepare_to_gather(tokens);
      if (d_y) {
        o.read(d_y + at, skip, tokens, width);
        dq.clear(), dk.clear(), dv.clear();
      }
      // A short tile costs as much as a full one with the same keys. In inference it therefore comes
      // first, where it sees the fewest.
      for (int first = skip, next = skip + (token_of ? (keep - 1) % LANES + 1 : LANES); first < tokens; first = next, next += LANES) {
        Tile tile(first, std::min(next, tokens), shared, block_start, token_of);
        dot(tile, weights, k, q);
        if (hidden) tile.hide(weights, hidden, std::min(next, tokens), mask_width);
        const vec inverse = tile.softmax(weights, shared, scale * log2e);
        if (!d_y) {
          std::fill_n(o.row(first), LANES * PARTS, vec{});
          gather(tile, o, weights, v);
          tile.scale_rows(o, inverse);
          continue;
        }
        // The gradient of a softmax: weight * (slope - the weighted mean of the slopes).
        dot(tile, slopes, v, o);
        vec means[4] = {};
        tile.each_key(4, [&](int j) {
          for (int i = 0; i < 4; i++) means[i] += weights[j + i] * slopes[j + i];
        });
        const vec mean = (means[0] + means[1] + means[2] + means[3]) * inverse;
        tile.each_key(1, [&](int j) {
          const vec weight = weights[j] * inverse;
          weights[j] = as_factor(weight), slopes[j] = as_factor(weight * (slopes[j] - mean));
        });
        scatter(tile, dv, weights, o, (float*)scratch.row(0));
        scatter(tile, dk, slopes, q, (float*)scratch.row(0));
        gather(tile, dq, slopes, k);
      }
      if (d_y) {
        dq.write(out + at, 0, tokens, 3 * width, scale);
        dk.write(out + width + at, 0, tokens, 3 * width, scale);
        dv.write(out + 2 * width + at, 0, tokens, 3 * width);
      } else {
        o.write(out + at, skip, tokens, width);
      }
    }
  }
};
