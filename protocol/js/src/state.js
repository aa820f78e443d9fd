/** Keeping a copy of the state: merge patches, and the checksum that proves the copy right. */

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {typeof import("./index.js").applyPatch} */
export function applyPatch(target, patch) {
  if (!isMap(patch)) return /** @type {any} */ (patch);
  const merged = new Map(Object.entries(isMap(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, applyPatch(merged.get(key), value));
  }
  return /** @type {any} */ (Object.fromEntries(merged));
}

/**
 * JSON.stringify would put the key "2" before "10", whatever order they were given in.
 * @param {unknown} value
 * @returns {string}
 */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(",")}}`;
}

/** @type {typeof import("./index.js").checksum} */
export function checksum(state) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(canonical(state))) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}
