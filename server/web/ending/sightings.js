/** Notes what the page is shown at a table, so that the record can be held against it afterwards. */

import { onNewClient } from "../app/connection.js";
import { keepWitness, witnessesOf } from "../app/identity.js";

/** @import { Client, Table } from "../types.js" */

/**
 * @typedef {object} Sighting
 * @property {string} table
 * @property {string} commitment The first one shown.
 * @property {Table["status"]} status When that was.
 * @property {Map<number, string>} rolls By `seq`.
 */

/** @type {Sighting | undefined} */
let latest;

/** @param {string} table */
export const sightingOf = (table) => (latest?.table === table ? latest : undefined);

/** @param {Client} client */
function noteCommitmentAndRolls(client) {
  client.on("table", ({ table, commitment, status }) => {
    latest = sightingOf(table) ?? { table, commitment, status, rolls: new Map() };
  });
  client.on("update", ({ seq, events }) => {
    for (const event of events) if (event.type === "rolled") latest?.rolls.set(seq, `${event.dice}`);
  });
  // A server that was restored from a backup plays its lost moves afresh, under the same numbers.
  client.on("snapshot", (snapshot) => {
    for (const seq of latest?.rolls.keys() ?? []) if (seq > snapshot.seq) latest?.rolls.delete(seq);
  });
}

/**
 * A share goes with its seat, and a seat can be lost and taken again unseen, on another device. So a share
 * is known to be in the game only if its seat was in sight from the lobby to the start, or still shows it.
 * @param {Client} client
 */
function noteShareAtTheStart(client) {
  /** @type {import("../app/identity.js").KeptWitness | undefined} */
  let inSight;
  const loseSight = () => {
    inSight = undefined;
  };
  client.on("welcome", loseSight);
  client.on("left", loseSight);
  client.on("table", ({ table, status, seats }) => {
    const seat = seats.find(({ player }) => player === client.me?.player);
    if (!seat || inSight?.table !== table) loseSight();
    if (!seat) return;
    inSight = witnessesOf(table).find(({ entropy }) => entropy === seat.entropy) ?? inSight;
    if (!inSight || inSight.playedBy || status === "lobby") return;
    inSight = { ...inSight, playedBy: seat.player };
    keepWitness(inSight);
  });
}

onNewClient(noteCommitmentAndRolls);
onNewClient(noteShareAtTheStart);
