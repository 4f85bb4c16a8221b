// The inner loops of the model and of comparing vectors, in AssemblyScript, which the build compiles to WebAssembly for
// its SIMD instructions. A `usize` is an address. Matrices lie row after row, and every width is a multiple of 16.

/** Adding 1.5 * 2^23 rounds a float to a whole number, and leaves that in its low bits. */
const ROUNDING: f32 = 12582912;

function sum(lanes: v128): f32 {
  const halves = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

function largest(lanes: v128): f32 {
  const halves = f32x4.pmax(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(f32x4.extract_lane(halves, 0), f32x4.extract_lane(halves, 1));
}

/** The sum of each argument's lanes, in the four lanes of the result. */
@inline
function sums(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = i32x4.add(v128.shuffle<i32>(a, b, 0, 4, 1, 5), v128.shuffle<i32>(a, b, 2, 6, 3, 7));
  const cd = i32x4.add(v128.shuffle<i32>(c, d, 0, 4, 1, 5), v128.shuffle<i32>(c, d, 2, 6, 3, 7));
  return i32x4.add(v128.shuffle<i32>(ab, cd, 0, 1, 4, 5), v128.shuffle<i32>(ab, cd, 2, 3, 6, 7));
}

function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), c);
}

/** e to the power of each lane, as 2^whole times a Taylor series of the rest. */
@inline
function exp(x: v128): v128 {
  const bounded = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-60)), f32x4.splat(60));
  const shifted = multiplyAdd(bounded, f32x4.splat(1.442695), f32x4.splat(ROUNDING));
  const rest = multiplyAdd(f32x4.sub(shifted, f32x4.splat(ROUNDING)), f32x4.splat(-0.6931472), bounded);
  let series = multiplyAdd(rest, f32x4.splat(1.0 / 24), f32x4.splat(1.0 / 6));
  series = multiplyAdd(series, rest, f32x4.splat(0.5));
  series = multiplyAdd(series, rest, f32x4.splat(1));
  series = multiplyAdd(series, rest, f32x4.splat(1));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** Rounds each row to 16-bit integers, small enough for two rows' dot product to fit in 32 bits, and notes its scale. */
export function quantize(from: usize, rows: usize, width: usize, to: usize, scales: usize): void {
  const limit = floor(sqrt<f32>(2e9 / <f32>width));
  const rounding = f32x4.splat(ROUNDING);
  for (let row: usize = 0; row < rows; row++, from += width * 4, to += width * 2) {
    let peaks = f32x4.splat(1e-20);
    for (let at: usize = 0; at < width * 4; at += 16) peaks = f32x4.pmax(peaks, f32x4.abs(v128.load(from + at)));
    const factor = f32x4.splat(limit / largest(peaks));
    for (let at: usize = 0; at < width * 2; at += 16) {
      const low = i32x4.sub(multiplyAdd(v128.load(from + at * 2), factor, rounding), rounding);
      const high = i32x4.sub(multiplyAdd(v128.load(from + at * 2, 16), factor, rounding), rounding);
      v128.store(to + at, i16x8.narrow_i32x4_s(low, high));
    }
    store<f32>(scales + row * 4, largest(peaks) / limit);
  }
}

/** One row that `quantize` rounded, as floats again. */
export function restore(from: usize, scale: usize, width: usize, to: usize): void {
  for (let at: usize = 0; at < width; at += 4) {
    v128.store(to + at * 4, f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(from + at * 2)), v128.load32_splat(scale)));
  }
}

@inline
function addProducts(totals: v128, a: v128, b: v128): v128 {
  return i32x4.add(totals, i32x4.dot_i16x8_s(a, b));
}

/**
 * `to` = input × weightsᵀ + biases, from quantized input and weights. Two rows and four outputs at a time fill the
 * processor's registers, so it may write one row more than `rows`.
 */
export function linear(
  input: usize,
  inputScales: usize,
  rows: usize,
  width: usize,
  weights: usize,
  weightScales: usize,
  biases: usize,
  outputs: usize,
  to: usize,
): void {
  const stride = width * 2;
  for (let output: usize = 0; output < outputs; output += 4) {
    for (let row: usize = 0; row < rows; row += 2) {
      let a0 = i32x4.splat(0), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
      let weight = weights + output * stride;
      let at = input + row * stride;
      const end = at + stride;
      do {
        const a = v128.load(at), b = v128.load(at + stride);
        const w0 = v128.load(weight);
        a0 = addProducts(a0, a, w0);
        b0 = addProducts(b0, b, w0);
        const w1 = v128.load(weight + stride);
        a1 = addProducts(a1, a, w1);
        b1 = addProducts(b1, b, w1);
        const w2 = v128.load(weight + stride * 2);
        a2 = addProducts(a2, a, w2);
        b2 = addProducts(b2, b, w2);
        const w3 = v128.load(weight + stride * 3);
        a3 = addProducts(a3, a, w3);
        b3 = addProducts(b3, b, w3);
        weight += 16;
        at += 16;
      } while (at < end);
      const scales = weightScales + output * 4, bias = biases + output * 4, result = to + (row * outputs + output) * 4;
      v128.store(result, scaled(sums(a0, a1, a2, a3), inputScales + row * 4, scales, bias));
      v128.store(result + outputs * 4, scaled(sums(b0, b1, b2, b3), inputScales + row * 4 + 4, scales, bias));
    }
  }
}

@inline
function scaled(products: v128, inputScale: usize, weightScales: usize, biases: usize): v128 {
  const scales = f32x4.mul(v128.load32_splat(inputScale), v128.load(weightScales));
  return multiplyAdd(f32x4.convert_i32x4_s(products), scales, v128.load(biases));
}

@inline
function multiplyPair(low: v128, high: v128, at: usize): v128 {
  return multiplyAdd(low, v128.load(at), f32x4.mul(high, v128.load(at, 16)));
}

/** Like `sums`, for floats. */
@inline
function floatSums(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(v128.shuffle<f32>(c, d, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 2, 6, 3, 7));
  return f32x4.add(v128.shuffle<f32>(ab, cd, 0, 1, 4, 5), v128.shuffle<f32>(ab, cd, 2, 3, 6, 7));
}

/**
 * One head's scaled dot-product attention. Its `size` columns lie in rows of `width`. `weights` is working space.
 * It takes four keys at a time, and drops the scores of those past `rows`.
 */
export function attend(
  queries: usize,
  keys: usize,
  values: usize,
  rows: usize,
  width: usize,
  size: usize,
  weights: usize,
  to: usize,
): void {
  const stride = width * 4;
  const scale = <f32>1 / sqrt(<f32>size);
  for (let row: usize = 0; row < rows; row++, queries += stride, to += stride) {
    for (let other: usize = 0, key = keys; other < rows; other += 4, key += stride * 4) {
      let a = f32x4.splat(0), b = a, c = a, d = a;
      for (let at: usize = 0; at < size * 4; at += 32) {
        const low = v128.load(queries + at), high = v128.load(queries + at, 16), part = key + at;
        a = f32x4.add(a, multiplyPair(low, high, part));
        b = f32x4.add(b, multiplyPair(low, high, part + stride));
        c = f32x4.add(c, multiplyPair(low, high, part + stride * 2));
        d = f32x4.add(d, multiplyPair(low, high, part + stride * 3));
      }
      v128.store(weights + other * 4, f32x4.mul(floatSums(a, b, c, d), f32x4.splat(scale)));
    }
    const share = f32x4.splat(1 / exponentiate(weights, rows));
    for (let at: usize = 0; at < size * 4; at += 64) {
      let a = f32x4.splat(0), b = a, c = a, d = a;
      for (let other: usize = 0, value = values + at; other < rows; other++, value += stride) {
        const weight = v128.load32_splat(weights + other * 4);
        a = multiplyAdd(weight, v128.load(value), a);
        b = multiplyAdd(weight, v128.load(value, 16), b);
        c = multiplyAdd(weight, v128.load(value, 32), c);
        d = multiplyAdd(weight, v128.load(value, 48), d);
      }
      v128.store(to + at, f32x4.mul(a, share));
      v128.store(to + at, f32x4.mul(b, share), 16);
      v128.store(to + at, f32x4.mul(c, share), 32);
      v128.store(to + at, f32x4.mul(d, share), 48);
    }
  }
}

/** A softmax in place, but for the division: returns the total to divide by. Writes four numbers past `count`. */
function exponentiate(numbers: usize, count: usize): f32 {
  const end = numbers + count * 4;
  let peaks = f32x4.splat(-1e30);
  v128.store(end, peaks);
  for (let at = numbers; at < end; at += 16) peaks = f32x4.pmax(peaks, v128.load(at));
  const peak = f32x4.splat(largest(peaks));
  let totals = f32x4.splat(0);
  for (let at = numbers; at < end; at += 16) {
    const power = exp(f32x4.sub(v128.load(at), peak));
    v128.store(at, power);
    totals = f32x4.add(totals, power);
  }
  return sum(totals);
}

/** GELU in place, by its usual approximation. */
export function gelu(numbers: usize, count: usize): void {
  for (let at = numbers; at < numbers + count * 4; at += 16) {
    const x = v128.load(at);
    const power = f32x4.mul(x, multiplyAdd(f32x4.mul(x, x), f32x4.splat(-0.07135482), f32x4.splat(-1.5957691)));
    v128.store(at, f32x4.div(x, f32x4.add(f32x4.splat(1), exp(power))));
  }
}

/** Adds `added` to `state`, and applies layer normalisation to each row. */
export function addAndNormalize(state: usize, added: usize, rows: usize, width: usize, gains: usize, biases: usize): void {
  for (let row: usize = 0; row < rows; row++, state += width * 4, added += width * 4) {
    let totals = f32x4.splat(0);
    let squares = totals;
    for (let at: usize = 0; at < width * 4; at += 16) {
      const x = f32x4.add(v128.load(state + at), v128.load(added + at));
      v128.store(state + at, x);
      totals = f32x4.add(totals, x);
      squares = multiplyAdd(x, x, squares);
    }
    const mean = sum(totals) / <f32>width;
    const scale = f32x4.splat(1 / sqrt<f32>(sum(squares) / <f32>width - mean * mean + 1e-12));
    for (let at: usize = 0; at < width * 4; at += 16) {
      const x = f32x4.mul(f32x4.sub(v128.load(state + at), f32x4.splat(mean)), scale);
      v128.store(state + at, multiplyAdd(x, v128.load(gains + at), v128.load(biases + at)));
    }
  }
}

/** The dot product of two vectors of signed bytes. Whole numbers add up the same in any order. */
export function dot(a: usize, b: usize, width: usize): i32 {
  let totals = i32x4.splat(0);
  for (let at: usize = 0; at < width; at += 16) {
    const low = i32x4.dot_i16x8_s(v128.load8x8_s(a + at), v128.load8x8_s(b + at));
    const high = i32x4.dot_i16x8_s(v128.load8x8_s(a + at, 8), v128.load8x8_s(b + at, 8));
    totals = i32x4.add(totals, i32x4.add(low, high));
  }
  return i32x4.extract_lane(sums(totals, totals, totals, totals), 0);
}
