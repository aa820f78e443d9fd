/** Asks for explanations beside the queue of requests, so that no move waits for one. */

import { backoffMs } from "./connection.js";
import { MogulsError } from "./requests.js";

/** @import { ErrorMessage, Explanation } from "./wire.js" */

/**
 * @typedef {object} Caller
 * @property {string} table
 * @property {(explanation: Explanation) => void} resolve
 * @property {(error: MogulsError) => void} reject
 */

const REF = "explain";

/** One `explain` is in flight at a time. All who ask meanwhile share the next. */
export class Explainer {
  /** @type {Caller[]} */
  #asked = [];
  /** @type {Caller[]} */
  #waiting = [];
  #open = false;
  #inFlight = false;
  #retries = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #connection;
  #table;

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {() => string | undefined} table The one whose game we are at.
   */
  constructor(connection, table) {
    this.#connection = connection;
    this.#table = table;
  }

  /**
   * @param {string} table
   * @returns {Promise<Explanation>}
   */
  ask(table) {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ table, resolve, reject });
      this.#next();
    });
  }

  hold() {
    clearTimeout(this.#retry);
    this.#open = this.#inFlight = false;
    this.#waiting.unshift(...this.#asked.splice(0));
  }

  release() {
    this.#open = true;
    this.#next();
  }

  /** @param {MogulsError} error */
  abandon(error) {
    this.hold();
    for (const caller of this.#waiting.splice(0)) caller.reject(error);
  }

  /** @param {Explanation} explanation */
  explained(explanation) {
    for (const caller of this.#asked.splice(0)) caller.resolve(explanation);
  }

  /**
   * @param {ErrorMessage | { type: "ok", ref: unknown }} answer
   * @returns {boolean} Whether it was ours.
   */
  answered(answer) {
    if (answer.ref !== REF) return false;
    if (answer.type === "error" && answer.code === "rate_limited") {
      this.hold();
      this.#retry = setTimeout(() => this.release(), backoffMs(this.#retries++));
      return true;
    }
    if (answer.type === "error") {
      for (const caller of this.#asked.splice(0)) caller.reject(new MogulsError(answer.code, answer.message));
    }
    this.#inFlight = false;
    this.#retries = 0;
    this.#next();
    return true;
  }

  #next() {
    if (!this.#open || this.#inFlight) return;
    for (const caller of this.#waiting.splice(0)) {
      const objection = this.#objection(caller);
      if (objection) caller.reject(objection);
      else this.#asked.push(caller);
    }
    this.#inFlight = this.#asked.length > 0;
    if (this.#inFlight) this.#connection.send({ type: "explain", ref: REF });
  }

  /** @param {Caller} caller */
  #objection({ table }) {
    if (table !== this.#table()) return new MogulsError("stale", "You are no longer at that table.");
    // Its refusal could not be told from a move's.
    if (!this.#connection.hasRefs)
      return new MogulsError("bad_message", "This server gives no explanations.");
    return undefined;
  }
}
