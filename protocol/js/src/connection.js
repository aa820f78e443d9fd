/** One WebSocket after another: connecting, noticing silence, backing off, and following `moved`. */

import { RefAdapter } from "./ref-adapter.js";

/** @import { ServerMessage } from "./wire.js" */

const SUBPROTOCOL = "moguls.v1.json";
const RESTARTING = [1012, 1013];
const UNREADABLE = [1002, 1003, 1007, 1009];
const REPLACED = 4000;
// Closing with 1000, or with no code, would resign.
const WILL_BE_BACK = 4001;

const PING_EVERY_MS = 10_000;
const ANSWER_WITHIN_MS = 8000;
const LONGEST_WAIT_MS = 3000;

/**
 * How long to wait after `failures` in a row. The jitter keeps a crowd from returning all at once.
 * @param {number} failures
 */
export function backoffMs(failures, firstMs = 500) {
  return Math.min(firstMs * 1.6 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
}

/**
 * A mistake here would otherwise look like a server that never answers.
 * @param {string} url
 */
function socketUrl(url) {
  if (!/^wss?:\/\//i.test(url)) throw new TypeError(`The url must begin with ws:// or wss://, not "${url}".`);
  const parsed = new URL(url);
  if (parsed.pathname === "/") parsed.pathname = "/ws";
  parsed.hash = "";
  return parsed.href;
}

/** @returns {Promise<typeof WebSocket>} */
async function defaultWebSocket() {
  // @ts-expect-error: `ws` ships no types. Only Node before 22 needs it.
  return globalThis.WebSocket ?? (await import("ws")).WebSocket;
}

/**
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(message: ServerMessage) => void} received
 * @property {() => void} misunderstood The server hung up on a frame of ours, and would do so again.
 * @property {(why: "lost" | "restart" | "moved" | "replaced") => void} dropped
 */

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {RefAdapter | undefined} */
  #adapter;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #silence;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #pings;
  #failures = 0;
  #restarting = false;
  /** Rises whenever a socket is given up, so that a late `open` can tell. */
  #generation = 0;
  #home;
  #listener;
  #WebSocket;

  /**
   * @param {string} url
   * @param {Listener} listener
   * @param {typeof WebSocket} [socketClass]
   */
  constructor(url, listener, socketClass) {
    this.#home = socketUrl(url);
    this.#listener = listener;
    this.#WebSocket = socketClass;
  }

  async open(url = this.#home) {
    this.close();
    const generation = this.#generation;
    this.#WebSocket ??= await defaultWebSocket();
    if (generation !== this.#generation) return;
    let socket;
    try {
      socket = new this.#WebSocket(url, SUBPROTOCOL);
    } catch {
      this.drop();
      return;
    }
    this.#socket = socket;
    this.#adapter = new RefAdapter((message) => socket.send(JSON.stringify(message)));
    this.#expectAnswer();
    let opened = false;
    socket.onopen = () => {
      opened = true;
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => {
      if (UNREADABLE.includes(code)) this.#listener.misunderstood();
      if (socket === this.#socket) this.drop(code);
    };
    // `close` follows, with its code, except that Node's own WebSocket has none after a refused handshake.
    socket.onerror = () => {
      if (!opened && socket === this.#socket) this.drop();
    };
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === 1) this.#adapter?.send(message);
  }

  /** The server has answered `hello`. */
  startPinging() {
    clearInterval(this.#pings);
    this.#pings = setInterval(() => this.#ping(), PING_EVERY_MS);
  }

  /** The server has answered every request, so the next loss starts with a short wait. */
  succeeded() {
    this.#failures = 0;
    this.#restarting = false;
  }

  wake() {
    if (this.#retry) this.open();
    else if (this.#pings) this.#ping();
  }

  /** @param {string} url */
  moveTo(url) {
    // The next `hello` has the token, which must not go out unencrypted.
    if (this.#home.startsWith("wss:") && !/^wss:/i.test(url)) {
      this.drop();
      return;
    }
    this.close();
    // Nodes may point at each other, or at a dead one, while a table changes hands.
    const waitMs = this.#failures ? backoffMs(this.#failures, 100) : 0;
    this.#failures++;
    this.#retry = setTimeout(() => this.open(url), waitMs);
    this.#listener.dropped("moved");
  }

  /**
   * Give this socket up and try again, always at the first address: another node may be gone for good.
   * @param {number} [code]
   */
  drop(code) {
    this.close();
    if (code === REPLACED) {
      this.#listener.dropped("replaced");
      return;
    }
    this.#restarting ||= RESTARTING.includes(code ?? 0);
    const waitMs = backoffMs(this.#failures++, this.#restarting ? 200 : 500);
    this.#retry = setTimeout(() => this.open(), waitMs);
    this.#listener.dropped(this.#restarting ? "restart" : "lost");
  }

  close() {
    this.#generation++;
    clearTimeout(this.#retry);
    clearTimeout(this.#silence);
    clearInterval(this.#pings);
    this.#adapter?.stop();
    const socket = this.#socket;
    this.#socket = this.#adapter = this.#retry = this.#silence = this.#pings = undefined;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close(WILL_BE_BACK);
  }

  #ping() {
    this.send({ type: "ping" });
    this.#expectAnswer();
  }

  #expectAnswer() {
    this.#silence ??= setTimeout(() => this.drop(), ANSWER_WITHIN_MS);
  }

  /** @param {string} data */
  #receive(data) {
    let message;
    try {
      message = JSON.parse(data);
    } catch {
      this.drop();
      return;
    }
    clearTimeout(this.#silence);
    this.#silence = undefined;
    const adapted = this.#adapter?.adapt(message);
    if (adapted) this.#listener.received(adapted);
  }
}
