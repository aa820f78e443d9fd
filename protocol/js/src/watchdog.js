/** Notices that a socket has died: by regular pings, and much sooner after the device wakes. */

/** @import { ServerMessage } from "./wire.js" */

const PING_EVERY_MS = 10_000;
const ANSWER_WITHIN_MS = 8000;
const PROMPT_MS = 1500;
const MOST_HASTY_LOSSES = 2;

export class Watchdog {
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #pings;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #silence;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #hurry;
  /** @type {number | undefined} When the oldest unanswered ping was sent. */
  #pingedAt;
  /** Sockets given up in a hurry since the last prompt pong. A few show that the line is merely slow. */
  #hastyLosses = 0;
  #sendPing;
  #giveUp;

  /**
   * @param {() => void} sendPing
   * @param {() => void} giveUp
   */
  constructor(sendPing, giveUp) {
    this.#sendPing = sendPing;
    this.#giveUp = giveUp;
  }

  /** Whether the device has just woken, and the socket has yet to prove itself. */
  get hurried() {
    return this.#hurry !== undefined;
  }

  expectAnswer() {
    this.#silence ??= setTimeout(() => {
      this.#hastyLosses = 0;
      this.#giveUp();
    }, ANSWER_WITHIN_MS);
  }

  /** The socket has opened. A ping goes out behind its `hello`. */
  opened() {
    this.#calm();
    this.#pingedAt = Date.now();
  }

  startPinging() {
    clearInterval(this.#pings);
    this.#pings = setInterval(() => this.#ping(), PING_EVERY_MS);
  }

  /** @param {ServerMessage} message */
  heard(message) {
    clearTimeout(this.#silence);
    this.#silence = undefined;
    // Any other message may have lain in a buffer while the device slept.
    if (message.type !== "pong" && !(message.type === "error" && message.code === "rate_limited")) return;
    if (Date.now() - (this.#pingedAt ?? 0) < PROMPT_MS) this.#hastyLosses = 0;
    this.#pingedAt = undefined;
    this.#calm();
  }

  hurry() {
    if (this.#pings && this.#pingedAt === undefined) this.#ping();
    if (this.#hastyLosses >= MOST_HASTY_LOSSES) return;
    this.#hurry ??= setTimeout(() => {
      this.#hastyLosses++;
      this.#giveUp();
    }, PROMPT_MS);
  }

  stop() {
    clearInterval(this.#pings);
    clearTimeout(this.#silence);
    this.#pings = this.#silence = this.#pingedAt = undefined;
    this.#calm();
  }

  #calm() {
    clearTimeout(this.#hurry);
    this.#hurry = undefined;
  }

  #ping() {
    this.#pingedAt ??= Date.now();
    this.#sendPing();
    this.expectAnswer();
  }
}
