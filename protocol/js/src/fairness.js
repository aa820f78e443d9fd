/** The game's stream of chance, as docs/fairness.md specifies it, and the check of the dice against it. */

import { sha256 } from "./sha256.js";

const utf8 = (/** @type {string} */ text) => [...new TextEncoder().encode(text)];

/** @param {Uint8Array} bytes */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

const fromHex = (/** @type {string} */ hex) =>
  (hex.match(/../g) ?? []).map((pair) => Number.parseInt(pair, 16));

/** @type {(value: number, length: number) => number[]} */
const bigEndian = (value, length) => fromHex(value.toString(16).padStart(2 * length, "0"));

/** @type {(a: number[], b: number[]) => number} */
function compareBytes(a, b) {
  const at = a.findIndex((byte, index) => byte !== b[index]);
  return at < 0 || at >= b.length ? a.length - b.length : a[at] - b[at];
}

class Stream {
  /** @type {number[]} */
  #unread = [];
  #blocks = 0;
  #key;

  /**
   * @param {number[]} secret
   * @param {string[]} entropy
   */
  constructor(secret, entropy) {
    const texts = entropy.map(utf8).sort(compareBytes);
    const framed = texts.flatMap((text) => [...bigEndian(text.length, 4), ...text]);
    this.#key = sha256([...utf8("moguls-stream/1"), ...secret, ...framed]);
  }

  /** @param {number} bound */
  below(bound) {
    for (;;) {
      if (!this.#unread.length) this.#unread = [...sha256([...this.#key, ...bigEndian(this.#blocks++, 8)])];
      const byte = /** @type {number} */ (this.#unread.shift());
      if (byte < 256 - (256 % bound)) return byte % bound;
    }
  }

  /** @param {number} items */
  skipShuffle(items) {
    for (let bound = items; bound > 1; bound--) this.below(bound);
  }
}

/** @type {typeof import("./index.js").verifyDice} */
export function verifyDice({ record, board, rolls, commitment, entropy }) {
  const secret = fromHex(record.seed?.secret ?? "");
  const shares = record.seed?.entropy ?? [];
  const stream = new Stream(secret, shares);
  for (const shuffled of [record.players, board.headline, board.block_party])
    stream.skipShuffle(shuffled.length);
  const wrong = rolls.findIndex(([a, b]) => a !== stream.below(6) + 1 || b !== stream.below(6) + 1);
  const committed = toHex(sha256(secret)) === commitment;
  const included = entropy === undefined ? undefined : shares.includes(entropy);
  return {
    fair: committed && included !== false && wrong < 0,
    committed,
    ...(included !== undefined && { included }),
    ...(wrong >= 0 && { wrongRoll: wrong }),
  };
}
