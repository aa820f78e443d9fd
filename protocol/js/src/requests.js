/**
 * The requests that await an answer. Only `act` has an id on the wire, so one request is in flight at a
 * time, and an `error` without an id belongs to it.
 */

import { backoffMs } from "./link.js";

/** @import { ServerMessage, ErrorMessage } from "./wire.js" */

const TRY_AGAIN = ["rate_limited", "unavailable"];
const MOST_RETRIES = 12;

export class MogulsError extends Error {
  name = "MogulsError";

  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @typedef {object} Request
 * @property {Record<string, unknown>} message
 * @property {(latest?: ServerMessage) => boolean} done Asked after each message, and before each sending.
 * @property {(sent: boolean) => MogulsError | undefined} [afterOutage] Why it must not go out, now that it
 *   has waited for a new connection.
 *
 * @typedef {object} Entry
 * @property {() => Request} prepare
 * @property {() => void} resolve
 * @property {(error: unknown) => void} reject
 * @property {number} retries
 * @property {boolean} held Whether it has waited for a connection.
 * @property {Request} [request] Set once its turn has come.
 */

export class Requests {
  /** @type {Entry[]} */
  #queue = [];
  #open = false;
  #inFlight = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #send;

  /** @param {(message: object) => void} send */
  constructor(send) {
    this.#send = send;
  }

  get idle() {
    return this.#queue.length === 0;
  }

  /** The type of the request that has been sent and not answered. */
  get awaited() {
    return this.#queue[0]?.request?.message.type;
  }

  /**
   * @param {() => Request} prepare Called when the earlier requests have been answered.
   * @returns {Promise<void>}
   */
  add(prepare) {
    return new Promise((resolve, reject) => {
      this.#queue.push({ prepare, resolve, reject, retries: 0, held: !this.#open });
      this.#next();
    });
  }

  hold() {
    clearTimeout(this.#retry);
    this.#open = this.#inFlight = false;
    for (const entry of this.#queue) entry.held = true;
  }

  release() {
    this.#open = true;
    this.#next();
  }

  /** @param {ServerMessage} message */
  saw(message) {
    if (this.#inFlight && this.#queue[0].request?.done(message)) this.#settle();
  }

  /**
   * @param {ErrorMessage} error
   * @returns {boolean} Whether it answered a request.
   */
  refused(error) {
    const entry = this.#queue[0];
    const message = this.#inFlight && entry.request?.message;
    if (!message || (error.id !== undefined && error.id !== message.id)) return false;
    if (TRY_AGAIN.includes(error.code) && entry.retries < MOST_RETRIES) {
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#send(message), backoffMs(entry.retries++));
    } else if (error.code === "duplicate") this.#settle();
    else this.#settle(new MogulsError(error.code, error.message));
    return true;
  }

  /** @param {MogulsError} error */
  rejectAwaited(error) {
    if (this.awaited) this.#settle(error);
  }

  /** @param {MogulsError} error */
  abandon(error) {
    this.hold();
    for (const entry of this.#queue.splice(0)) entry.reject(error);
  }

  /** @param {unknown} [error] */
  #settle(error) {
    clearTimeout(this.#retry);
    this.#inFlight = false;
    const entry = this.#queue.shift();
    if (error) entry?.reject(error);
    else entry?.resolve();
    this.#next();
  }

  #next() {
    const entry = this.#queue[0];
    if (!entry || !this.#open || this.#inFlight) return;
    try {
      this.#begin(entry);
    } catch (error) {
      // A request that cannot be written must not hold up those behind it.
      this.#settle(error);
    }
  }

  /** @param {Entry} entry */
  #begin(entry) {
    const sent = entry.request !== undefined;
    entry.request ??= entry.prepare();
    if (entry.request.done()) {
      this.#settle();
      return;
    }
    const objection = entry.held && entry.request.afterOutage?.(sent);
    if (objection) {
      this.#settle(objection);
      return;
    }
    this.#inFlight = true;
    this.#send(entry.request.message);
  }
}
