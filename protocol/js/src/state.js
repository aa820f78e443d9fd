/** Keeping a copy of the game: snapshots, merge patches, and the checksum that proves the copy right. */

/** @import * as api from "./index.js" */

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {typeof api.applyPatch} */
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

/** @type {typeof api.checksum} */
export function checksum(state) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(canonical(state))) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** @param {api.Deadline} [deadline] */
function localDeadline(deadline) {
  if (!deadline) return undefined;
  const { in_ms, ...rest } = deadline;
  return { ...rest, at: Date.now() + in_ms };
}

/** @type {(snapshot: api.Snapshot) => api.Game} */
export function gameFrom({ table, seq, seat, board, state, legal, deadline, last_id: lastId = 0 }) {
  return { table, seq, seat, board, state, legal, lastId, deadline: localDeadline(deadline) };
}

/** @type {(game: api.Game, update: api.Update) => api.Game} */
export function gameAfter(game, { seq, seat, id, patch, legal, deadline }) {
  const state = applyPatch(game.state, patch);
  const lastId = seat === game.seat && id !== undefined ? id : game.lastId;
  return { ...game, seq, state, legal, lastId, deadline: localDeadline(deadline) };
}

/** False if the `pong` shows that our copy is behind or wrong. @type {(game: api.Game, pong: api.Pong) => boolean} */
export const agrees = (game, pong) =>
  pong.seq === undefined || (pong.seq === game.seq && pong.checksum === checksum(game.state));
