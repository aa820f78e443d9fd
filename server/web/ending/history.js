/** A finished game, opened at any move. It is rebuilt from patches, so it needs no rules. */

import { applyPatch } from "../../../protocol/js/src/index.js";
import { drawnCard, narrateMove } from "../game/narration.js";

/** @import { Scene, Steps } from "../types.js" */

const KEEP_EVERY = 100;
const LOG_STEPS = 30;

export class History {
  /** For each round, and then for the end, each seat's net worth. */
  worth;
  #kept;
  #steps;
  #cast;

  /**
   * @param {Steps} steps
   * @param {number} [me]
   */
  constructor({ board, seats, state, steps }, me) {
    this.#cast = { board, seats, me };
    this.#steps = steps;
    this.#kept = [state];
    const worths = () => seats.map((_, seat) => state.players[seat].worth);
    this.worth = [worths()];
    for (const [index, { patch }] of steps.entries()) {
      const { round } = state;
      state = applyPatch(state, patch);
      if (state.round !== round || index === steps.length - 1) this.worth.push(worths());
      if ((index + 1) % KEEP_EVERY === 0) this.#kept.push(state);
    }
  }

  get length() {
    return this.#steps.length;
  }

  /** Every roll, in order. */
  get rolls() {
    return this.#steps.flatMap(({ seq, events }) =>
      events.flatMap((event) => (event.type === "rolled" ? [{ seq, dice: event.dice }] : [])),
    );
  }

  /**
   * @param {number} moves How many have been made.
   * @returns {Scene}
   */
  sceneAt(moves) {
    const cast = this.#cast;
    const kept = Math.floor(moves / KEEP_EVERY);
    const since = this.#steps.slice(kept * KEEP_EVERY, moves);
    const state = since.reduce((state, { patch }) => applyPatch(state, patch), this.#kept[kept]);
    const recent = this.#steps.slice(Math.max(0, moves - LOG_STEPS), moves);
    const log = recent.flatMap((step) => narrateMove(cast, step));
    const drawn = recent.at(-1)?.events.findLast((event) => event.type === "card_drawn");
    return { ...cast, state, log, moves: {}, card: drawn && drawnCard(cast, drawn) };
  }
}
