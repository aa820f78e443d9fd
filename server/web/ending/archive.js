/** Fetches a finished game, and checks its dice. */

import { verifyDice } from "../../../protocol/js/src/index.js";
import { client, onNewClient } from "../app/connection.js";
import { witnessOf } from "../app/identity.js";
import { redraw } from "../app/redraw.js";
import { rollsSeen } from "../game/live.js";
import { History } from "./history.js";

/** @import { Evidence, Steps, Verdict } from "../types.js" */

/**
 * @typedef {object} Check
 * @property {Verdict} verdict
 * @property {number} rolls
 * @property {boolean} asSeen Whether the record has the rolls that this page was shown.
 * @property {boolean} witnessed Whether this browser saw the commitment before the start.
 * @property {string} commitment
 * @property {string} [secret]
 * @property {string} [entropy] This player's own share.
 */

/** @type {{ table: string, game?: History, check?: Check, failed?: boolean, evicted?: boolean } | undefined} */
export let archive;

/** @param {string} table */
export const recordUrl = (table) => `records/${encodeURIComponent(table)}`;

/**
 * @param {string} url
 * @returns {Promise<any>} Undefined if the server says that it has no finished game there.
 */
async function fetchJson(url) {
  const response = await fetch(url);
  if (response.status === 404 || response.status === 409) return undefined;
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.json();
}

/** @type {(steps: Steps, record: Evidence["record"], game: History) => Check | undefined} */
function checkDice({ table, board }, record, { rolls }) {
  const witness = witnessOf(table);
  const commitment = witness?.commitment ?? client?.table?.commitment;
  if (!commitment) return undefined;
  const entropy = witness?.accepted ? witness.entropy : undefined;
  const recorded = new Map(rolls.map(({ seq, dice }) => [seq, `${dice}`]));
  return {
    verdict: verifyDice({ record, board, commitment, entropy, rolls: rolls.map(({ dice }) => dice) }),
    rolls: rolls.length,
    asSeen:
      rollsSeen.table !== table ||
      [...rollsSeen.dice].every(([seq, dice]) => recorded.get(seq) === `${dice}`),
    witnessed: !!witness,
    commitment,
    entropy,
    secret: record.seed?.secret,
  };
}

/**
 * @param {string} table
 * @returns {Promise<boolean>} False only if the server says that it has no such game.
 */
export async function openArchive(table) {
  /** @type {NonNullable<typeof archive>} */
  const opened = { table };
  archive = opened;
  redraw();
  const fetched = await Promise.all([`${recordUrl(table)}/steps`, recordUrl(table)].map(fetchJson)).catch(
    () => {},
  );
  const missing = fetched?.includes(undefined) ?? false;
  if (fetched && !missing) {
    /** @type {Steps} */
    const steps = fetched[0];
    const me = steps.seats.find(({ player }) => player === client?.me?.player)?.seat;
    opened.game = new History(steps, me);
    opened.evicted = steps.evicted;
    opened.check = checkDice(steps, fetched[1], opened.game);
  } else if (client?.table || !missing) opened.failed = true;
  else if (archive === opened) archive = undefined;
  redraw();
  return !missing;
}

export function closeArchive() {
  archive = undefined;
  redraw();
}

onNewClient((client) => {
  client.on("table", ({ table, status }) => {
    if (status !== "finished") closeArchive();
    else if (archive?.table !== table || archive.failed) openArchive(table);
  });
});
