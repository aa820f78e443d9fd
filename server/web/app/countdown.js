/** The times that a `table` message gives, as they run down. */

import { timeLeft } from "../ui/words.js";
import { client, onNewClient } from "./connection.js";

let heardAt = 0;

onNewClient((client) =>
  client.on("table", () => {
    heardAt = Date.now();
  }),
);

/** @param {number} ms */
export const secondsLeft = (ms) => Math.max(0, Math.ceil((heardAt + ms - Date.now()) / 1000));

/** @param {number} ms */
export const countdown = (ms) => timeLeft(secondsLeft(ms));

/** @param {number} [graceMs] */
export const awayLabel = (graceMs) => (graceMs === undefined ? "Away" : `Away ${countdown(graceMs)}`);

export function somethingCountsDown() {
  const { starts_in_ms, expires_in_ms, seats = [] } = client?.table ?? {};
  const times = [
    client?.game?.deadline,
    starts_in_ms,
    expires_in_ms,
    ...seats.map(({ grace_ms }) => grace_ms),
  ];
  return times.some((time) => time !== undefined);
}
