// RMSNorm, RoPE and ReLU, which treat each token alone.
#pragma once
#include "vectors.h"

// Returns the factor by which RMSNorm multiplies one token's stream.
static inline float inverse_rms(const float* x, int width, float eps) {
  vec squares = {};
  for (int i = 0; i < width; i += LANES) squares += load(x + i) * load(x + i);
  return 1 / __builtin_sqrtf(sum(squares) / width + eps);
}

// RMSNorm. If d_y is null, `out` receives x / rms(x). Otherwise it receives the gradient of x.
static void normalise(const float* x, const float* d_y, float* out, int rows, int width, float eps) {
  for (int64_t at = 0; at < (int64_t)rows * width; at += width) {
    vec products = {};
    for (int64_t i = at; d_y && i < at + width; i += LANES) products += load(x + i) * load(d_y + i);
    float scale = inverse_rms(x + at, width, eps);
    float along = d_y ? sum(products) / width * scale * scale : 0;
    for (int64_t i = at; i < at + width; i += LANES)
      store(out + i, (d_y ? load(d_y + i) - load(x + i) * along : load(x + i)) * scale);
  }
}

// RoPE at one token. Rotates adjacent pairs of dimensions in some heads' queries or keys, in place.
// `rotation` is (cosine or signed sine, DIM). `direction` is 1 in the forward pass, and -1 in the
// backward pass, since a rotation's gradient is the opposite rotation.
static inline void rotate_heads(float* from, const float* rotation, int heads, float direction = 1) {
  vec turn[2 * PARTS];
  std::memcpy(turn, rotation, sizeof turn);
  for (int part = 0; part < heads * PARTS; part++, from += LANES) {
    const vec x = load(from), partner = exchange<1>(x, EACH_LANE);
    store(from, x * turn[part % PARTS] + direction * partner * turn[PARTS + part % PARTS]);
  }
}

// Applies RoPE to the queries and keys of each token of qkv, which is (rows, 3, heads, DIM).
static void rotate(float* qkv, const float* rotation, int rows, int heads, float direction) {
  for (int64_t row = 0; row < rows; row++)
    rotate_heads(qkv + row * 3 * heads * DIM, rotation + row * 2 * DIM, 2 * heads, direction);
}

// ReLU and its gradient: zeroes `x` wherever `hidden` is not positive.
// NaN is let through, so that a diverged run is noticed.
static void gate(float* x, const float* hidden, int count) {
  for (int i = 0; i < count; i += LANES) store(x + i, load(hidden + i) <= 0 ? vec{} : load(x + i));
}
