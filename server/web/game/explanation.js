/** What only the rules can tell, asked of the server whenever a view needs it: rents, and why a move is blocked. */

import { client, onNewClient } from "../app/connection.js";
import { redraw } from "../app/redraw.js";

/** @import { Blocked, Explanation, Moves, Rent, Scene } from "../types.js" */

/** Reasons that a deed shows already. */
export const EVIDENT = ["nothing_built", "not_mortgaged", "already_mortgaged"];
const RETRY_MS = 2000;

/** @type {Explanation | undefined} It may be a move behind, for a view that would otherwise flicker. */
let latest;
let wantedAt = -1;
let asking = false;

onNewClient((client) => {
  client.on("snapshot", () => {
    latest = undefined;
  });
  client.on("update", ({ seq }) => {
    if (wantedAt < seq - 1) latest = undefined;
  });
  client.on("explanation", (explanation) => {
    latest = explanation;
  });
});

/** @param {import("../types.js").Client} client */
async function askServer(client) {
  asking = true;
  await client.explain().catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS)));
  asking = false;
  redraw();
}

/** A finished game that is being stepped through has none. @param {Scene} scene */
function explanationOf({ events }) {
  if (!events || !client?.game) return undefined;
  wantedAt = client.game.seq;
  if (latest?.seq !== wantedAt && !asking && client.status === "online" && !client.paused) askServer(client);
  return latest;
}

/** @type {(scene: Scene, square: number) => Rent | undefined} */
export const currentRent = (scene, square) =>
  explanationOf(scene)?.rents.find((rent) => rent.square === square);

/** @type {(scene: Scene, move: string, about: { square?: number, to?: number }) => Blocked | undefined} */
const blocked = (scene, move, { square, to }) =>
  explanationOf(scene)?.blocked.find(
    (each) => each.move === move && each.square === square && each.to === to,
  );

/** @type {(scene: Scene, move: keyof Moves, square?: number) => Blocked | undefined} */
export function whyNot(scene, move, square) {
  // The server explains the position that it has, which the screen may not have reached.
  if (scene.state !== client?.game?.state) return undefined;
  const legal = client.moves[move];
  return legal === true || legal?.includes(square ?? -1) ? undefined : blocked(scene, move, { square });
}

/** For where several moves are on show. @param {Blocked} blocked */
export const reasonNamingMove = ({ move, message }) => `You cannot ${move}. ${message}`;

/** Why a square cannot be traded, or a seat not traded with. @type {(scene: Scene, about: { square?: number, to?: number }) => Blocked | undefined} */
export const whyNotOffer = (scene, about) => blocked(scene, "offer", about);
