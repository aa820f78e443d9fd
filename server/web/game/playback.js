/** Plays updates one event at a time, so that the eye can follow, and hurries when it falls behind. */

import { drawnCard, narrate, narrateMove, narrateTimeout } from "./narration.js";

/** @import { Cast, DrawnCard, GameEvent, Line, Move, Party, Player, State, Update } from "../types.js" */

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
 * @property {(event: GameEvent) => void} began
 * @property {() => boolean} wantsMotion
 */

export class Playback {
  /** @type {Line[]} */
  log = [];
  /** @type {GameEvent[]} */
  events = [];
  whole = false;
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
  /** How much of `log` and `events` is from before this playback began. */
  #past = { lines: 0, events: 0 };
  #cast;
  #audience;

  /**
   * @param {Cast} cast
   * @param {State} state
   * @param {Audience} audience
   */
  constructor(cast, state, audience) {
    this.#cast = cast;
    this.#audience = audience;
    this.state = state;
  }

  /**
   * Replace what is known of the game before this playback began.
   * @param {Move[]} moves
   * @param {boolean} whole Whether they go back to the start.
   */
  setPast(moves, whole) {
    this.whole = whole;
    const lines = moves.flatMap((move) => narrateMove(this.#cast, move));
    const events = moves.flatMap((move) => move.events);
    this.log = lines.concat(this.log.slice(this.#past.lines));
    this.events = events.concat(this.events.slice(this.#past.events));
    this.#past = { lines: lines.length, events: events.length };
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
      // A card lasts until the next move, or for as long as it explains a debt.
      if (!this.state.debt || !state.debt) this.card = undefined;
      this.#tell(narrateTimeout(this.#cast, update));
      for (const event of update.events) {
        // With no pause the update is shown in one drawing, so no button is disabled in between.
        for (const ms of this.#play(event, update.cause)) if (this.#hasTime()) await this.#pause(ms);
      }
      this.state = state;
      this.#queue.shift();
      this.#audience.changed();
    }
  }

  /**
   * Yields the length of each pause.
   * @param {GameEvent} event
   * @param {Update["cause"]} cause
   */
  *#play(event, cause) {
    if (!this.#stopped) this.#audience.began(event);
    if (event.type === "rolled") yield* this.#roll(event.dice);
    if (event.type === "moved") yield* this.#walk(event);
    if (event.type === "turn_started") this.card = undefined;
    this.events.push(event);
    const line = narrate(this.#cast, event, cause);
    this.#tell(line, event);
    if (event.type === "went_out") {
      this.#showNews(line);
      yield PAUSE_MS.out;
    } else if (event.type === "card_drawn") {
      this.card = drawnCard(this.#cast, event);
      yield PAUSE_MS.card;
    } else if (event.type === "jammed") {
      this.#change(event.seat, { at: event.to, jam: true });
      yield PAUSE_MS.jam;
    } else if (event.type === "paid") {
      this.#credit(event.payer, -event.amount);
      this.#credit(event.payee, event.amount);
      if (event.reason === "rent") yield PAUSE_MS.cash;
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
  *#roll(dice) {
    this.state = { ...this.state, dice };
    this.gains = {};
    this.rolling = true;
    yield PAUSE_MS.tumble;
    this.rolling = false;
    yield PAUSE_MS.read;
  }

  /** @param {GameEvent & { type: "moved" }} move */
  *#walk({ seat, from, steps, direction }) {
    const size = this.#cast.board.squares.length;
    const stepMs = Math.min(PAUSE_MS.step, PAUSE_MS.walk / steps);
    for (let step = 1; step <= steps; step++) {
      const at = (from + (direction === "back" ? size - 1 : 1) * step) % size;
      this.#change(seat, { at, jam: false });
      yield stepMs;
    }
  }

  /** @type {(party: Party, amount: number) => void} */
  #credit = (party, amount) => {
    if (typeof party !== "number") return;
    this.gains = { ...this.gains, [party]: amount };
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
    this.log.push(line);
    this.#audience.told(line, event);
  }

  #hasTime() {
    return !this.#stopped && this.#queue.length <= MOST_BEHIND && this.#audience.wantsMotion();
  }

  /** @param {number} ms */
  #pause(ms) {
    this.#audience.changed();
    // A turn is about three updates, so that many are played at normal speed.
    return new Promise((resolve) => setTimeout(resolve, ms / Math.max(1, this.#queue.length / 3)));
  }
}
