// The forward pass of src/mazeclaims/nn/transformer.py, one token at a time.
"use strict";

const NORM_EPSILON = 1e-5;

function fromHalf(bits) {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** The matrices of a 16-bit safetensors file, by name. Each is a list of its rows. */
function readMatrices(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const start = 8 + new DataView(bytes.buffer).getUint32(0, true);
  const { __metadata__, ...header } = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  const matrices = {};
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(header)) {
    if (dtype !== "F16") throw new Error(`${name} is stored as ${dtype}; the page reads F16`);
    const [rows, columns] = shape;
    const halves = new Uint16Array(bytes.slice(...data_offsets.map((at) => start + at)).buffer);
    const all = Float64Array.from(halves, fromHalf);
    matrices[name] = Array.from({ length: rows }, (_, n) => all.subarray(n * columns, (n + 1) * columns));
  }
  return matrices;
}

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Most of an answer's time is spent here. Four sums at once do not wait for each other. */
function project(matrix, x) {
  const result = new Float64Array(matrix.length);
  let row = 0;
  for (; row + 4 <= matrix.length; row += 4) {
    const a = matrix[row], b = matrix[row + 1], c = matrix[row + 2], d = matrix[row + 3];
    let sumA = 0, sumB = 0, sumC = 0, sumD = 0;
    for (let i = 0; i < x.length; i++) {
      const value = x[i];
      sumA += a[i] * value;
      sumB += b[i] * value;
      sumC += c[i] * value;
      sumD += d[i] * value;
    }
    result[row] = sumA;
    result[row + 1] = sumB;
    result[row + 2] = sumC;
    result[row + 3] = sumD;
  }
  for (; row < matrix.length; row++) result[row] = dot(matrix[row], x);
  return result;
}

/** Adds a multiple of x to sum, in place. */
function accumulate(sum, x, factor = 1) {
  for (let i = 0; i < sum.length; i++) sum[i] += factor * x[i];
}

function normalise(x) {
  const scale = 1 / Math.sqrt(dot(x, x) / x.length + NORM_EPSILON);
  const scaled = new Float64Array(x.length);
  accumulate(scaled, x, scale);
  return scaled;
}

function softmax(scores) {
  const highest = Math.max(...scores);
  const weights = scores.map((score) => Math.exp(score - highest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** One head's output. `seen` holds the keys and values so far, and gains this token's. */
function attend(seen, query, key, value) {
  seen.push({ key, value });
  const weights = softmax(seen.map((token) => dot(query, token.key) / Math.sqrt(query.length)));
  const output = new Float64Array(value.length);
  seen.forEach((token, n) => accumulate(output, token.value, weights[n]));
  return output;
}

class Network {
  /** `owners` gives, for each layer, the first layer that has its weights. */
  constructor({ checkpoint, heads, owners }) {
    const matrices = readMatrices(checkpoint);
    this.heads = heads;
    this.tokens = matrices["embed.weight"];
    this.positions = matrices["pos_embed.weight"];
    this.unembed = matrices["unembed.weight"];
    this.blocks = owners.map((owner) => {
      const parts = ["qkv", "attn_out", "mlp_in", "mlp_out"];
      return Object.fromEntries(parts.map((part) => [part, matrices[`blocks.${owner}.${part}.weight`]]));
    });
    this.read = []; // the last sequence, with its streams
    this.seen = this.blocks.map(() => Array.from({ length: heads }, () => []));
  }

  /** Each token's stream after each layer. What the last sequence also began with is not read again. */
  streams(sequence) {
    const isRead = ({ token, position }, n) => this.read[n]?.token === token && this.read[n].position === position;
    let kept = 0;
    while (kept < sequence.length && isRead(sequence[kept], kept)) kept++;
    for (const record of [this.read, ...this.seen.flat()]) record.length = kept;
    for (const next of sequence.slice(kept)) this.read.push({ ...next, stream: this.readOne(next) });
    return this.read.map(({ stream }) => stream);
  }

  readOne({ token, position }) {
    const x = this.tokens[token].slice();
    accumulate(x, this.positions[position]);
    return this.blocks.map((block, layer) => {
      accumulate(x, project(block.attn_out, this.attention(block, this.seen[layer], x)));
      const hidden = project(block.mlp_in, normalise(x));
      for (let i = 0; i < hidden.length; i++) hidden[i] = Math.max(hidden[i], 0);
      accumulate(x, project(block.mlp_out, hidden));
      return x.slice();
    });
  }

  attention(block, seenByHead, x) {
    const qkv = project(block.qkv, normalise(x));
    const output = new Float64Array(x.length);
    const headWidth = x.length / this.heads;
    seenByHead.forEach((seen, head) => {
      const starts = [0, 1, 2].map((part) => part * x.length + head * headWidth);
      output.set(attend(seen, ...starts.map((at) => qkv.subarray(at, at + headWidth))), head * headWidth);
    });
    return output;
  }

  logits(stream) {
    return project(this.unembed, normalise(stream.at(-1)));
  }
}
