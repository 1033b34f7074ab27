// SHA-256 (FIPS 180-4). The browser's own takes no stream, and is missing on plain http.

const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

/** The first 32 bits of the fraction of a root, in whole numbers so that no engine rounds it. */
function fractionOfRoot(prime, degree) {
  const target = BigInt(prime) << (32n * degree);
  let root = 0n;
  for (let bit = 1n << 40n; bit; bit >>= 1n) if ((root | bit) ** degree <= target) root |= bit;
  return Number(BigInt.asIntN(32, root));
}

const START = Int32Array.from(PRIMES.slice(0, 8), (prime) => fractionOfRoot(prime, 2n));
const ROUNDS = Int32Array.from(PRIMES, (prime) => fractionOfRoot(prime, 3n));
const BLOCK = 64;

const turn = (word, by) => (word >>> by) | (word << (32 - by));
const asHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Sha256 {
  #state = START.slice();
  #words = new Int32Array(64);
  #pending = new Uint8Array(BLOCK);
  #length = 0;

  update(bytes) {
    const held = this.#length % BLOCK;
    this.#length += bytes.length;
    if (held) {
      this.#pending.set(bytes.subarray(0, BLOCK - held), held);
      if (held + bytes.length < BLOCK) return this;
      this.#absorb(this.#pending, BLOCK);
      bytes = bytes.subarray(BLOCK - held);
    }
    const whole = bytes.length - (bytes.length % BLOCK);
    this.#absorb(bytes, whole);
    this.#pending.set(bytes.subarray(whole));
    return this;
  }

  /** Ends it. */
  hex() {
    const padding = new Uint8Array(9 + ((2 * BLOCK - 9 - (this.#length % BLOCK)) % BLOCK));
    padding[0] = 0x80;
    new DataView(padding.buffer).setBigUint64(padding.length - 8, BigInt(this.#length) * 8n);
    this.update(padding);
    return Array.from(this.#state, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
  }

  #absorb(bytes, end) {
    const [state, words] = [this.#state, this.#words];
    const view = new DataView(bytes.buffer, bytes.byteOffset, end);
    for (let start = 0; start < end; start += BLOCK) {
      for (let i = 0; i < 16; i++) words[i] = view.getInt32(start + 4 * i);
      for (let i = 16; i < 64; i++) {
        const far = words[i - 15], near = words[i - 2];
        const mixFar = turn(far, 7) ^ turn(far, 18) ^ (far >>> 3);
        const mixNear = turn(near, 17) ^ turn(near, 19) ^ (near >>> 10);
        words[i] = (words[i - 16] + mixFar + words[i - 7] + mixNear) | 0;
      }
      let a = state[0], b = state[1], c = state[2], d = state[3];
      let e = state[4], f = state[5], g = state[6], h = state[7];
      for (let i = 0; i < 64; i++) {
        const first = (h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + words[i]) | 0;
        const second = ((turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
        h = g, g = f, f = e, e = (d + first) | 0;
        d = c, c = b, b = a, a = (first + second) | 0;
      }
      state[0] += a, state[1] += b, state[2] += c, state[3] += d;
      state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
  }
}

export async function sha256(bytes) {
  if (!crypto.subtle) return new Sha256().update(bytes).hex();
  return asHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}
