/** Holds a finished game's record against whatever this browser knows for certain. */

import { verifyDice } from "../../../protocol/js/src/index.js";
import { witnessesOf } from "../app/identity.js";
import { sightingOf } from "./sightings.js";

/** @import { Evidence, Steps, Table, Verdict } from "../types.js" */
/** @typedef {Evidence["record"] & { commitment?: string, actions: { dice?: number[] }[] }} GameRecord */

/**
 * @typedef {object} Check
 * @property {Verdict} verdict
 * @property {number} rolls
 * @property {boolean} asSeen Whether the record has the rolls that this page was shown.
 * @property {string} commitment
 * @property {Table["status"]} commitmentSeen When this browser first saw it.
 * @property {string} [secret]
 * @property {boolean} played Whether this player had a seat in the game.
 * @property {string} [share] The one that this player is known to have played with.
 * @property {boolean} shareInDoubt Whether the server took a share from this browser that the player's seat lacks.
 */

/** @type {(steps: Steps, record: GameRecord, player?: string) => Check} */
export function checkDice({ table, board, seats, steps }, record, player) {
  const witnesses = witnessesOf(table);
  const sighting = sightingOf(table);
  const seat = seats.find((each) => each.player === player);
  // Any other share was given up with its seat, came too late, or is another player's.
  const own =
    witnesses.find(({ playedBy }) => playedBy && playedBy === player) ??
    witnesses.find(({ entropy }) => entropy === seat?.entropy);
  const witness = own ?? witnesses[0];
  const commitment = (witness ?? sighting ?? record).commitment ?? "";

  const rolls = steps.flatMap(({ seq, events }) =>
    events.flatMap((event) => (event.type === "rolled" ? [{ seq, dice: event.dice }] : [])),
  );
  const bySeq = new Map(rolls.map(({ seq, dice }) => [seq, `${dice}`]));
  // The page shows the steps and hands out the record, so both have to hold.
  const verdicts = [rolls, record.actions].map((moves) => {
    const thrown = moves.flatMap(({ dice }) => (dice ? [dice] : []));
    return verifyDice({ record, board, commitment, entropy: own?.entropy, rolls: thrown });
  });
  return {
    verdict: verdicts.find(({ wrongRoll }) => wrongRoll !== undefined) ?? verdicts[0],
    rolls: rolls.length,
    asSeen: [...(sighting?.rolls ?? [])].every(([seq, dice]) => bySeq.get(seq) === dice),
    commitment,
    commitmentSeen: witness ? "lobby" : (sighting?.status ?? "finished"),
    secret: record.seed?.secret,
    played: !!seat,
    share: own?.entropy,
    shareInDoubt: !!seat && !own && witnesses.some(({ accepted, playedBy }) => accepted && !playedBy),
  };
}
