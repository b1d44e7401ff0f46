// The CPU kernels for passes without gradients, in fp32: `infer` runs one block, and `attend` runs
// attention alone. training.cpp explains the headers and the names that recur.
//
// `infer` computes only what its caller needs. A token's activations depend only on the tokens up to
// it. So a row ends at its last needed token, and begins where it first differs from the row before,
// whose keys and values are still in the working space. Those of a list may also come from a cache.
#include "attention.h"
#include "products.h"
#include "rows.h"
#include "sparse.h"

// The sizes and tensors of one call of `infer`. `_Pass` in inference.py must match this layout.
// A row's memory is the cache of the keys and values of its first `listed` tokens, its list.
struct Pass {
  int batch, tokens, listed, layer, heads, mlp_width, vocabulary, context;
  float eps;
  int64_t rotation_step, hidden_step;  // the strides of `rotation` and `hidden` from row to row
  const bool* needed;                  // the tokens that get an output, as (row, token)
  const int64_t* repeated;             // how many first tokens each row shares with the one before; or null
  float* const* memories;              // each row's memory, as (layer, token, 2, width); or null
  const bool* known;                   // whether each row's memory can be read, or must be written
  const bool* hidden;                  // the attention that is forbidden, as (query, key); or null
  const float *rotation, *weights[4];
  // If the ids are given, as (row, token), the block's input is not read but made from these tables.
  const int64_t *ids, *positions;
  const float *embeddings, *position_embeddings;  // the second is null in a network with RoPE
};

// out = (a + b) * scale, where b may be null.
static inline void add_scaled(float* out, const float* a, const float* b, int count, float scale = 1) {
  for (int i = 0; i < count; i += LANES) store(out + i, (b ? load(a + i) + load(b + i) : load(a + i)) * scale);
}

// The block's weights, and the working space that all rows share.
struct Inference {
  const Pass& pass;
  const int width = pass.heads * DIM, tokens = pass.tokens;
  const int gap = width % 128 ? 0 : 16;  // without it, the rows of `mlp_out` would share a few cache sets
  const Panels qkv_weights = panels(QKV, 3 * width), attn_out = panels(ATTN_OUT, width);
  const Panels mlp_in = panels(MLP_IN, pass.mlp_width);
  const Floats mlp_out = transposed(pass.weights[MLP_OUT], width, pass.mlp_width, gap);
  // The projection of a sum of two embeddings is the sum of their projections. So the first block
  // looks its queries, keys and values up in these two tables.
  const Floats by_id = projected(pass.embeddings, pass.vocabulary);
  const Floats by_position = projected(pass.position_embeddings, pass.context);
  Floats normal{size_t(tokens * width)}, attended = normal, middle = normal;
  Floats qkv{size_t(tokens * 3 * width)}, hidden{size_t(tokens * pass.mlp_width)};
  std::vector<float> scales = std::vector<float>(tokens);  // RMSNorm's factor, where the tables are used
  std::vector<int> token_of = std::vector<int>(tokens);    // see Attention
  const std::vector<int64_t> block_start = std::vector<int64_t>(tokens);
  Attention attention{tokens, pass.heads, tokens, tokens};
  Active active;

  explicit Inference(const Pass& pass) : pass(pass) {}

  // Replaces x, the stream of row b, with the block's output at the needed tokens. The tokens of a
  // list that is read from its memory get no output.
  void run_row(int64_t b, float* x) {
    const bool* needed = pass.needed + b * tokens;
    const int repeated = pass.repeated ? pass.repeated[b] : 0;
    for (int token = 0; token < repeated; token++)
      if (needed[token]) std::copy_n(x + (token - tokens) * width, width, x + token * width);

    float* memory = pass.memories ? pass.memories[b] + (int64_t)pass.layer * pass.listed * 2 * width : nullptr;
    const bool reads = memory && pass.known[b];
    for (int token = repeated; reads && token < pass.listed; token++)
      std::copy_n(memory + 2 * token * width, 2 * width, keys(token));

    // The row computes the tokens from `begin` to `end`. Its queries are packed into the places
    // from `first` to `end`.
    const int begin = std::max(repeated, reads ? pass.listed : 0);
    int end = tokens;
    while (end > begin && !needed[end - 1]) end--;
    int first = end;
    for (int token = end - 1; token >= begin; token--)
      if (needed[token]) token_of[--first] = token;

    if (pass.ids) look_up(b, x, begin, first, end);
    else project(x, begin, first, end);
    if (pass.rotation) rotate(pass.rotation + b * pass.rotation_step, begin, first, end);
    for (int token = 0; memory && !reads && token < pass.listed; token++)
      std::copy_n(keys(token), 2 * width, memory + 2 * token * width);
    if (first == end) return;

    attention.tokens = end, attention.keep = end - first;
    const bool* mask = pass.hidden ? pass.hidden + b * pass.hidden_step : nullptr;
    attention(qkv.data(), block_start.data(), nullptr, attended.data(), token_of.data(), mask);
    finish(x, &token_of[first], end - first);
  }

 private:
  Panels panels(int which, int outs) const {
    return Panels(transposed(pass.weights[which], outs, width).data(), width, outs);
  }
  Floats projected(const float* table, int rows) const {
    Floats out(table ? rows * 3 * width : 0);
    if (table) qkv_weights.multiply(out.data(), nullptr, table, rows);
    return out;
  }
  float* query(int place) { return qkv.data() + place * 3 * width; }
  float* keys(int token) { return query(token) + width; }  // which its values follow

  // Fills in the queries, keys and values from the stream.
  void project(const float* x, int begin, int first, int end) {
    float* normal = this->normal.data();
    normalise(x + begin * width, nullptr, normal + begin * width, end - begin, width, pass.eps);
    qkv_weights.multiply_columns(query(begin), normal + begin * width, end - begin, width, 3 * width);
    for (int place = end - 1; place >= first; place--)
      if (token_of[place] != place) std::copy_n(normal + token_of[place] * width, width, normal + place * width);
    qkv_weights.multiply_columns(query(first), normal + first * width, end - first, 0, width);
  }

  // Fills in the stream itself, and the queries, keys and values, from the ids and the positions.
  void look_up(int64_t b, float* x, int begin, int first, int end) {
    const int64_t *ids = pass.ids + b * tokens, *positions = pass.positions + b * tokens;
    auto sum_rows = [&](float* out, int token, const float* of_ids, const float* of_positions, int stride, int from,
                        int count, float scale) {
      const float* placed = pass.position_embeddings ? of_positions + positions[token] * stride + from : nullptr;
      add_scaled(out, of_ids + ids[token] * stride + from, placed, count, scale);
    };
    for (int token = begin; token < end; token++)
      sum_rows(x + token * width, token, pass.embeddings, pass.position_embeddings, width, 0, width, 1);
    for (int token = begin; token < end; token++) scales[token] = inverse_rms(x + token * width, width, pass.eps);
    for (int token = begin; token < end; token++)
      sum_rows(keys(token), token, by_id.data(), by_position.data(), 3 * width, width, 2 * width, scales[token]);
    for (int place = first; place < end; place++) {
      const int token = token_of[place];
      sum_rows(query(place), token, by_id.data(), by_position.data(), 3 * width, 0, width, scales[token]);
    }
  }

  void rotate(const float* rotation, int begin, int first, int end) {
    for (int token = begin; token < end; token++) rotate_heads(keys(token), rotation + token * 2 * DIM, pass.heads);
    for (int place = first; place < end; place++)
      rotate_heads(query(place), rotation + token_of[place] * 2 * DIM, pass.heads);
  }

  // Adds attention's output and the MLP's to the stream, at `count` tokens.
  void finish(float* x, const int* at, int count) {
    const bool is_one_run = at[count - 1] - at[0] == count - 1;  // and if not, they are copied together
    float* stream = is_one_run ? x + at[0] * width : middle.data();
    for (int i = 0; !is_one_run && i < count; i++) std::copy_n(x + at[i] * width, width, stream + i * width);
    attn_out.multiply(stream, stream, attended.data(), count);
    normalise(stream, nullptr, normal.data(), count, width, pass.eps);
    mlp_in.multiply(hidden.data(), nullptr, normal.data(), count);
    active.find(hidden.data(), count, pass.mlp_width);
    active.multiply(stream, stream, hidden.data(), mlp_out.data(), width, gap);
    for (int i = 0; !is_one_run && i < count; i++) std::copy_n(stream + i * width, width, x + at[i] * width);
  }
};

// Runs a causal block forward, in place on the stream x.
extern "C" void infer(const Pass& pass, float* x) {
  Inference inference(pass);
  for (int64_t b = 0; b < pass.batch; b++) inference.run_row(b, x + b * pass.tokens * inference.width);
}

// Computes causal attention alone, for another library's model. qkv is (batch, tokens, 3, heads, DIM).
extern "C" void attend(int batch, int tokens, int heads, const float* qkv, float* out) {
  const std::vector<int64_t> block_start(tokens);
  const int64_t numbers = tokens * heads * DIM;
  Attention attention{tokens, heads, tokens, tokens};
  for (int b = 0; b < batch; b++) attention(qkv + 3 * b * numbers, block_start.data(), nullptr, out + b * numbers);
}
