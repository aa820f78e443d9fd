/** Plays updates one event at a time, so that the eye can follow, and hurries when it falls behind. */

import { drawnCard, narrate, narrateTimeout } from "./narration.js";

/** @import { Cast, DrawnCard, GameEvent, Line, Party, Player, State, Update } from "../types.js" */

const LOG_LINES = 200;
const MOST_BEHIND = 24;
const NEWS_MS = 6000;
const PAUSE_MS = {
  tumble: 450,
  read: 250,
  step: 120,
  walk: 1300,
  card: 1500,
  out: 1500,
  jam: 500,
  cash: 300,
};

/**
 * @typedef {object} Audience
 * @property {() => void} changed
 * @property {(line: Line, event?: GameEvent) => void} told
 * @property {() => boolean} wantsMotion
 */

export class Playback {
  /** @type {Line[]} */
  log;
  /** @type {DrawnCard | undefined} */
  card;
  /** @type {Line | undefined} That someone has gone out. */
  news;
  /** @type {Record<number, number>} */
  gains = {};
  rolling = false;

  /** @type {{ update: Update, state: State }[]} The first is being played. */
  #queue = [];
  #stopped = false;
  #cast;
  #audience;

  /**
   * @param {Cast} cast
   * @param {State} state
   * @param {Line[]} past
   * @param {Audience} audience
   */
  constructor(cast, state, past, audience) {
    this.#cast = cast;
    this.#audience = audience;
    this.state = state;
    this.log = past.slice(-LOG_LINES);
  }

  get caughtUp() {
    return this.#queue.length === 0;
  }

  /**
   * @param {Update} update
   * @param {State} state As it is after the update.
   */
  add(update, state) {
    if (this.#queue.push({ update, state }) === 1) this.#run();
  }

  stop() {
    this.#stopped = true;
  }

  async #run() {
    while (this.#queue.length && !this.#stopped) {
      const { update, state } = this.#queue[0];
      this.#tell(narrateTimeout(this.#cast, update));
      for (const event of update.events) await this.#play(event, update.cause);
      this.state = state;
      this.#queue.shift();
      this.#audience.changed();
    }
  }

  /**
   * @param {GameEvent} event
   * @param {Update["cause"]} cause
   */
  async #play(event, cause) {
    if (event.type === "rolled") await this.#roll(event.dice);
    if (event.type === "moved") await this.#walk(event);
    // The card would cover the place where the answer to the offer is shown.
    if (event.type === "offered") this.card = undefined;
    const line = narrate(this.#cast, event, cause);
    this.#tell(line, event);
    if (event.type === "went_out") {
      this.#showNews(line);
      await this.#pause(PAUSE_MS.out);
    } else if (event.type === "card_drawn") {
      this.card = drawnCard(this.#cast, event);
      await this.#pause(PAUSE_MS.card);
    } else if (event.type === "jammed") {
      this.#change(event.seat, { at: event.to, jam: true });
      await this.#pause(PAUSE_MS.jam);
    } else if (event.type === "paid") {
      this.#credit(event.payer, -event.amount);
      this.#credit(event.payee, event.amount);
      if (event.reason === "rent") await this.#pause(PAUSE_MS.cash);
    }
  }

  /** @param {Line} [line] */
  #showNews(line) {
    this.news = line;
    setTimeout(() => {
      if (this.news === line) this.news = undefined;
      this.#audience.changed();
    }, NEWS_MS);
  }

  /** @param {[number, number]} dice */
  async #roll(dice) {
    this.state = { ...this.state, dice };
    this.card = undefined;
    this.gains = {};
    this.rolling = true;
    await this.#pause(PAUSE_MS.tumble);
    this.rolling = false;
    await this.#pause(PAUSE_MS.read);
  }

  /** @param {GameEvent & { type: "moved" }} move */
  async #walk({ seat, from, steps, direction }) {
    const size = this.#cast.board.squares.length;
    const stepMs = Math.min(PAUSE_MS.step, PAUSE_MS.walk / steps);
    for (let step = 1; step <= steps; step++) {
      const at = (from + (direction === "back" ? size - 1 : 1) * step) % size;
      this.#change(seat, { at, jam: false });
      await this.#pause(stepMs);
    }
  }

  /** @type {(party: Party, amount: number) => void} */
  #credit = (party, amount) => {
    if (typeof party !== "number") return;
    this.gains = { ...this.gains, [party]: (this.gains[party] ?? 0) + amount };
    this.#change(party, { cash: this.state.players[party].cash + amount });
  };

  /**
   * @param {number} seat
   * @param {Partial<Player>} changes
   */
  #change(seat, changes) {
    const { players } = this.state;
    this.state = { ...this.state, players: { ...players, [seat]: { ...players[seat], ...changes } } };
  }

  /**
   * @param {Line} [line]
   * @param {GameEvent} [event]
   */
  #tell(line, event) {
    if (!line || this.#stopped) return;
    this.log = [...this.log.slice(1 - LOG_LINES), line];
    this.#audience.told(line, event);
  }

  /** @param {number} ms */
  async #pause(ms) {
    const behind = this.#queue.length;
    if (this.#stopped || behind > MOST_BEHIND || !this.#audience.wantsMotion()) return;
    this.#audience.changed();
    // A turn is about three updates, so that many are played at normal speed.
    await new Promise((resolve) => setTimeout(resolve, ms / Math.max(1, behind / 3)));
  }
}
