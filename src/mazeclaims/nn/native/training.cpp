// The CPU kernels for training, which Python calls through ctypes: `block` and `block_gradient` run
// one transformer block on packed rows, forward and backward. inference.cpp has the kernels for
// passes without gradients. The two files are compiled apart, so that an audit waits only for its own.
//
// Every kernel works through a batch one row (one sequence) at a time, so that the row's activations
// never leave the CPU's cache. transformer.py and kernels.py compute the same functions in plain torch.
//
// The headers, from the bottom up:
//
//   vectors.h                       SIMD vectors, and the constants that are set when compiling
//   rows.h                          RMSNorm, RoPE and ReLU
//   factors.h, products.h           dense matrix products
//   sparse.h                        products that skip the MLP's inactive units
//   tile.h, scores.h, attention.h   attention
//   amx.h, *_amx.h                  the same products on Intel's matrix unit (AMX)
//
// Names that recur:
//
//   x, y       the residual stream before and after the block
//   normal     the output of an RMSNorm
//   attended   attention's output, before its projection
//   middle     the residual stream between attention and the MLP
//   hidden     as floats, the MLP's hidden layer; as bools, a mask of forbidden attention
//   keep       the number of tokens, at the end of a row, that get an output
//   d_NAME     the gradient of the loss with respect to NAME
#include "attention.h"
#include "rows.h"
#include "sparse.h"
#if AMX
#include "products_amx.h"
#else
#include "products.h"
struct MatrixUnit {};
#endif

// Whether to skip the MLP's inactive units. Where bf16 is in use, dense products are faster still.
constexpr bool SPARSE = PACK == 1;
// Whether the backward pass computes the projections again, which the matrix unit does faster than
// memory can return stored ones. If so, all rows share one row's space for those activations.
constexpr bool REPEAT = AMX;

// The sizes and tensors of one call of `block`. `_Call` in kernels.py must match this layout.
// The first `shared` tokens of a row are its adjacency list, which every question can see.
struct Call {
  int batch, tokens, keep, shared, heads, mlp_width;
  float eps;
  const int64_t* block_start;
  const float *rotation, *x, *weights[4];
  float *qkv, *attended, *middle, *hidden;

  int width() const { return heads * DIM; }
  // Returns the weights of a projection from `width` to `outs` numbers, laid out for multiplying.
  Panels forward(int which, int outs) const {
    return Panels(transposed(weights[which], outs, width()).data(), width(), outs);
  }
  // Returns this call with its pointers moved to row b of the batch.
  Call row(int64_t b) const {
    Call r = *this;
    r.block_start += b * tokens, r.x += b * tokens * width();
    r.attended += b * keep * width();
    if (!REPEAT) r.qkv += b * tokens * 3 * width(), r.middle += b * keep * width(), r.hidden += b * keep * mlp_width;
    if (rotation) r.rotation += b * tokens * 2 * DIM;
    return r;
  }
};

// The dense steps of a block, for one row: from x to the queries, keys and values, and from
// attention's output to the MLP's hidden layer.
struct Projections {
  Panels qkv, attn_out, mlp_in;

  Projections() = default;
  explicit Projections(const Call& call)
      : qkv(call.forward(QKV, 3 * call.width())),
        attn_out(call.forward(ATTN_OUT, call.width())),
        mlp_in(call.forward(MLP_IN, call.mlp_width)) {}
  void before_attention(const Call& r, float* normal) const {
    normalise(r.x, nullptr, normal, r.tokens, r.width(), r.eps);
#if BF16
    qkv.multiply(r.qkv, nullptr, normal, r.tokens);
#else  // only the tokens that get an output need a query
    const int width = r.width(), skip = r.tokens - r.keep;
    qkv.multiply_columns(r.qkv + skip * 3 * width, normal + skip * width, r.keep, 0, width);
    qkv.multiply_columns(r.qkv, normal, r.tokens, width, 3 * width);
#endif
    if (r.rotation) rotate(r.qkv, r.rotation, r.tokens, r.heads, 1);
  }
  void after_attention(const Call& r, float* normal) const {
    attn_out.multiply(r.middle, r.x + (r.tokens - r.keep) * r.width(), r.attended, r.keep);
    normalise(r.middle, nullptr, normal, r.keep, r.width(), r.eps);
    mlp_in.multiply(r.hidden, nullptr, normal, r.keep);
    if (!SPARSE) gate(r.hidden, r.hidden, r.keep * r.mlp_width);
  }
};

// Returns whether this process may run the library. Call it before any other function.
extern "C" int prepare() {
#if AMX
  return MatrixUnit::request();
#endif
  return true;
}

// Runs a block forward on packed rows. Writes y, and the activations that `block_gradient` needs.
extern "C" void block(const Call& call, float* y) {
  [[maybe_unused]] MatrixUnit unit;
  const int width = call.width(), tokens = call.tokens, keep = call.keep, mlp_width = call.mlp_width;
  const auto mlp_out = transposed(call.weights[MLP_OUT], width, mlp_width);
  const Projections projections(call);
  const Panels dense_out(mlp_out.data(), mlp_width, width);
  Active active;
  Attention attention{tokens, call.heads, call.shared, keep};
  Floats space(tokens * width);
  float* normal = space.data();
  for (int b = 0; b < call.batch; b++, y += keep * width) {
    const Call r = call.row(b);
    projections.before_attention(r, normal);
    attention(r.qkv, r.block_start, nullptr, r.attended);
    projections.after_attention(r, normal);
    if (SPARSE) {
      active.find(r.hidden, keep, mlp_width);
      active.multiply(y, r.middle, r.hidden, mlp_out.data(), width);
    } else {
      dense_out.multiply(y, r.middle, r.hidden, keep);
    }
  }
}

// Computes the gradients of x and of the four weight matrices, from the gradient of y.
// `block` must have run with the same call, and d_weights must hold zeros.
extern "C" void block_gradient(const Call& call, const float* d_y, float* d_x, float** d_weights) {
  [[maybe_unused]] MatrixUnit unit;
  const int width = call.width(), tokens = call.tokens, keep = call.keep, mlp_width = call.mlp_width;
  const Panels w[] = {{call.weights[QKV], 3 * width, width}, {call.weights[ATTN_OUT], width, width},
                      {call.weights[MLP_IN], mlp_width, width}, {call.weights[MLP_OUT], width, mlp_width}};
  const auto mlp_out = transposed(call.weights[MLP_OUT], width, mlp_width);
  const Projections projections = REPEAT ? Projections(call) : Projections();
  Floats d_mlp_out(mlp_width * width);
  Active active;
  Attention attention{tokens, call.heads, call.shared, keep};
  Panels inputs;
  // Takes the gradient of a projection's output back to the gradients of its weights and its input.
  auto back = [&](int which, const float* input, const float* d_out, float* d_input, int rows) {
    constexpr int PIECE = 112 * PACK;  // with this many tokens at a time, both factors fit the L1 cache
    const int ins = w[which].width, outs = w[which].depth;
    for (int k = 0; k < rows; k += PIECE) {
      inputs.fill(input + k * ins, std::min(PIECE, rows - k), ins);
      inputs.add_transposed(d_weights[which], d_out + k * outs, outs);
    }
    w[which].multiply(d_input, nullptr, d_out, rows);
  };
  Floats space(tokens * (3 * width + std::max(3 * width, mlp_width)));
  // `narrow` and `wide` are scratch arrays, with room for one width a token and for the widest layer.
  float *normal = space.data(), *narrow = normal + tokens * width, *d_middle = narrow + tokens * width;
  float* wide = d_middle + tokens * width;
  for (int b = 0; b < call.batch; b++, d_y += keep * width, d_x += tokens * width) {
    const Call r = call.row(b);
    if (REPEAT) projections.after_attention(r, narrow);
    else normalise(r.middle, nullptr, narrow, keep, width, r.eps);
    if (SPARSE) {
      active.find(r.hidden, keep, mlp_width);
      active.add_transposed(d_mlp_out.data(), r.hidden, d_y, width);
      active.sample(wide, d_y, mlp_out.data(), width);
      active.add_transposed(d_weights[MLP_IN], wide, narrow, width);
      active.multiply(narrow, nullptr, wide, call.weights[MLP_IN], width);
    } else {
      back(MLP_OUT, r.hidden, d_y, wide, keep);
      gate(wide, r.hidden, keep * mlp_width);
      back(MLP_IN, narrow, wide, narrow, keep);
    }
    normalise(r.middle, narrow, d_middle, keep, width, r.eps);
    for (int i = 0; i < keep * width; i++) d_middle[i] += d_y[i];
    back(ATTN_OUT, r.attended, d_middle, narrow, keep);
    if (REPEAT) projections.before_attention(r, normal);
    else normalise(r.x, nullptr, normal, tokens, width, r.eps);
    attention(r.qkv, r.block_start, narrow, wide);
    if (r.rotation) rotate(wide, r.rotation, tokens, r.heads, -1);
    back(QKV, normal, wide, narrow, tokens);
    normalise(r.x, narrow, d_x, tokens, width, r.eps);
    for (int i = 0; i < keep * width; i++) d_x[(tokens - keep) * width + i] += d_middle[i];
  }
  if (SPARSE) std::copy_n(transposed(d_mlp_out.data(), mlp_width, width).data(), mlp_width * width, d_weights[MLP_OUT]);
}
