/** Who this tab plays as: the browser's one player, unless the tab has been given a player of its own. */

import { browserMemory, tabMemory } from "./memory.js";

/** @import { Identity } from "./memory.js" */

const WITNESSES_KEPT = 20;

const home = () => (tabMemory.get("identity") ? tabMemory : browserMemory);

/** @returns {Identity} */
export const identity = () => home().get("identity") ?? {};

/** @param {Identity} who */
export const setIdentity = (who) => home().set("identity", who);

/**
 * @param {string} jwt
 * @returns {string | undefined} Whom it claims to sign in. Only the server can tell whether it does.
 */
export function subjectOf(jwt) {
  try {
    return JSON.parse(atob(jwt.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub;
  } catch {
    return undefined;
  }
}

export const becomeSeparatePlayer = () => tabMemory.set("identity", {});

/** The name of the browser's player, in a tab that plays as someone else. */
export const usualName = () => (home() === tabMemory ? browserMemory.get("identity")?.name : undefined);

export const becomeUsualPlayer = () => tabMemory.set("identity", undefined);

/** @param {import("../types.js").Witness} witness */
export function keepWitness(witness) {
  const others = (home().get("witnesses") ?? []).filter(({ table }) => table !== witness.table);
  home().set("witnesses", [...others, witness].slice(-WITNESSES_KEPT));
}

/** @param {string} table */
export function witnessOf(table) {
  const kept = home().get("witnesses") ?? [];
  return kept.find((witness) => witness.table === table);
}
