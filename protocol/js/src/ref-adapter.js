/**
 * Makes a server that ignores `ref` look like one that answers it, for one socket.
 *
 * A `ping` follows the first `hello`. If its answer comes before any `ref` has, the server ignores them. Each
 * later request is then followed by a marker, a move that is never legal. The server refuses that only after
 * it has dealt with the request, so an `error` or `moved` before then is the answer, and none means `ok`.
 *
 * A `ping` would not do as the marker: a paused server answers it early, and its `rate_limited` has no `id`
 * to tell it from the request's own.
 */

/** @import { Ref, ServerMessage } from "./wire.js" */

const EMPTY_OFFER = { type: "offer", to: 0 };
// No real move's `id` gets this far.
const MARKERS_ABOVE = 2 ** 52;
const MARK_AGAIN_MS = 250;
/** @type {ServerMessage} */
const TOO_FAST = { type: "error", code: "rate_limited", message: "You are sending too fast." };

/** Send `hello` first, and only one request with a `ref` at a time. */
export class RefAdapter {
  #hasRefs = false;
  #greeted = false;
  #heard = false;
  /** Whether the `ping` after `hello` is unanswered. */
  #probing = true;
  /** @type {Ref | undefined} Of the request whose answer we have to supply. */
  #ref;
  /** The `id` of the latest. */
  #marker = MARKERS_ABOVE;
  /** How many are unanswered. */
  #pings = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #write;

  /** @param {(message: object) => void} write */
  constructor(write) {
    this.#write = write;
  }

  get hasRefs() {
    return this.#hasRefs;
  }

  /** @param {{ type?: unknown, ref?: Ref }} message */
  send(message) {
    this.#write(message);
    if (this.#hasRefs) return;
    if (message.type === "ping") this.#pings++;
    else if (message.ref === undefined) return;
    else this.#ref = message.ref;
    // After a ping too, so that every ping is accounted for by the time the latest marker is refused.
    if (this.#greeted) this.#mark();
    else this.#write({ type: "ping" });
    this.#greeted = true;
  }

  /**
   * @param {ServerMessage} message
   * @returns {ServerMessage | undefined} What to act on in its place.
   */
  adapt(message) {
    const error = message.type === "error" ? message : undefined;
    const limited = error?.code === "rate_limited";
    const mayAnswerPing = message.type === "pong" || (limited && error.id === undefined);
    // The very first message is about `hello`.
    const answersProbe = this.#probing && this.#heard && mayAnswerPing;
    this.#heard = true;
    this.#hasRefs ||= "ref" in message;
    if (answersProbe) this.#probing = false;
    if (this.#hasRefs) return answersProbe ? undefined : message;
    if (answersProbe) return this.#marker === MARKERS_ABOVE ? this.#confirm() : undefined;

    if (error?.id !== undefined) {
      if (error.id <= MARKERS_ABOVE || error.id > this.#marker) return message;
      if (error.id < this.#marker) return undefined;
      if (!limited) return this.#confirm();
      this.#retry = setTimeout(() => this.#mark(), MARK_AGAIN_MS);
      return undefined;
    }
    if (this.#pings && mayAnswerPing) {
      this.#pings--;
      return message;
    }
    // One too many, so the `rate_limited` that we put down to its ping was the request's.
    if (message.type === "pong") return this.#answer(TOO_FAST) ?? message;
    return error || message.type === "moved" ? (this.#answer(message) ?? message) : message;
  }

  stop() {
    clearTimeout(this.#retry);
  }

  #mark() {
    clearTimeout(this.#retry);
    if (this.#ref !== undefined) this.#write({ type: "act", id: ++this.#marker, action: EMPTY_OFFER });
  }

  #confirm() {
    return this.#answer({ type: "ok" });
  }

  /** @param {{ type: string }} message */
  #answer(message) {
    const ref = this.#ref;
    this.#ref = undefined;
    return ref === undefined ? undefined : /** @type {ServerMessage} */ ({ ...message, ref });
  }
}
