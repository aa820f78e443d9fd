/** A connection that outlives its sockets: it greets, returns to its table, and keeps the game's state. */

import { Link } from "./link.js";
import { MogulsError, Requests } from "./requests.js";
import { applyPatch, checksum } from "./state.js";

/** @import * as api from "./index.js" */

const HELLO_AGAIN_LATER = ["rate_limited", "unavailable", "too_many_guests", "overloaded", "draining"];

/** @param {api.Deadline} [deadline] */
const localDeadline = (deadline) => deadline && { seat: deadline.seat, at: Date.now() + deadline.in_ms };

export class Session {
  /** @type {api.Status} */
  status = "connecting";
  /** @type {api.Client["me"]} */
  me;
  /** @type {api.Table | undefined} */
  table;
  /** @type {api.Game | undefined} */
  game;
  /** @type {string | undefined} */
  paused;
  /** @protected */
  requests = new Requests((message) => this.link.send(message));
  /** @protected */
  link;

  /** @type {Map<string, Set<(value: any) => void>>} */
  #listeners = new Map();
  /** @type {"hello" | "returning" | "ready"} Requests wait until the table has been seen again. */
  #stage = "hello";
  #syncing = false;
  #name;
  #token;

  /** @param {api.Options} options */
  constructor({ url, name, token, WebSocket }) {
    this.#name = name;
    this.#token = token;
    const listener = {
      opened: () => this.#hello(),
      received: this.#receive.bind(this),
      misunderstood: () => this.#misunderstood(),
      dropped: this.#dropped.bind(this),
    };
    this.link = new Link(url, listener, WebSocket);
  }

  /** @type {api.Client["on"]} */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  connect() {
    this.requests.hold();
    this.#setStatus("connecting");
    this.link.open();
    return this.requests.add(() => ({ message: {}, done: () => true }));
  }

  wake() {
    this.link.wake();
  }

  close() {
    this.#stop("closed", new MogulsError("closed", "The client was closed."));
  }

  /**
   * @protected
   * @param {keyof api.Events} type
   * @param {unknown} [value]
   */
  emit(type, value) {
    for (const listener of [...(this.#listeners.get(type) ?? [])]) {
      try {
        listener(value);
      } catch (error) {
        // The listener's bug is reported as uncaught, but must not leave the state half updated.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  #hello() {
    this.#stage = "hello";
    this.link.send({ type: "hello", name: this.#name, token: this.#token });
  }

  #misunderstood() {
    const message = "The server could not read that. It may be too long.";
    this.requests.hold();
    if (this.#stage === "hello") this.#receive({ type: "error", code: "bad_message", message });
    else this.requests.rejectAwaited(new MogulsError("bad_message", message));
  }

  /** @param {"lost" | "restart" | "moved" | "replaced"} why */
  #dropped(why) {
    this.requests.hold();
    if (why === "replaced") this.#stop(why, new MogulsError(why, "Another connection has taken this seat."));
    else if (why === "restart") this.#setStatus("restarting");
    else if (why === "lost") this.#setStatus("reconnecting");
    else if (this.status === "online") this.#setStatus("connecting");
  }

  /**
   * @param {api.Status} status
   * @param {MogulsError} error
   */
  #stop(status, error) {
    this.link.close();
    this.requests.abandon(error);
    this.#setStatus(status);
  }

  /** @param {api.Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.emit("status", status);
    this.emit("change");
  }

  /** @param {api.ServerMessage} message */
  #receive(message) {
    if (!this.#apply(message)) return;
    const back = this.#stage === "returning" && this.#completesReturn(message);
    this.requests.saw(message);
    this.emit(message.type, message);
    if (back && this.status !== "closed") {
      this.#stage = "ready";
      this.#setStatus("online");
      this.requests.release();
    }
    if (this.#stage === "ready" && this.requests.idle) this.link.succeeded();
    this.emit("change");
  }

  /** @param {api.ServerMessage} message */
  #completesReturn(message) {
    if (message.type === "welcome") return !message.table && !this.table;
    if (message.type === "table") return message.status === "lobby";
    return message.type === "snapshot" || message.type === "left";
  }

  /**
   * @param {api.ServerMessage} message
   * @returns {boolean} Whether listeners should hear of it.
   */
  #apply(message) {
    switch (message.type) {
      case "welcome":
        this.#welcome(message);
        break;
      case "table":
        if (message.table !== this.table?.table) this.game = undefined;
        this.table = message;
        break;
      case "snapshot": {
        const { table, seq, seat, board, state, legal, deadline, last_id: lastId = 0 } = message;
        this.game = { table, seq, seat, board, state, legal, lastId, deadline: localDeadline(deadline) };
        this.#syncing = false;
        break;
      }
      case "update":
        return this.#update(message);
      case "pong":
        if (this.game && message.seq !== undefined) {
          if (message.seq !== this.game.seq || message.checksum !== checksum(this.game.state)) {
            this.link.send({ type: "sync" });
          }
        }
        break;
      case "left":
        this.table = this.game = this.paused = undefined;
        break;
      case "paused":
        this.paused = message.message;
        break;
      case "resumed":
        this.paused = undefined;
        break;
      case "moved":
        this.link.moveTo(message.url);
        break;
      case "error":
        return this.#error(message);
    }
    return true;
  }

  /** @param {api.Welcome} welcome */
  #welcome({ player, name, token, table }) {
    this.me = { player, name, token };
    this.#token = token;
    this.#stage = "returning";
    this.paused = undefined;
    this.link.startPinging();
    if (table || !this.table) return;
    // No seat here, but we were at a table: watch it again, unless we were on our way from it.
    const leaving = ["leave", "create", "join", "watch", "quick_match"].includes(`${this.requests.awaited}`);
    if (leaving) this.table = this.game = undefined;
    else this.link.send({ type: "watch", table: this.table.table });
  }

  /** @param {api.Update} update */
  #update({ seq, seat, id, patch, legal, deadline }) {
    const { game } = this;
    if (!game || seq <= game.seq) return false;
    if (seq > game.seq + 1) {
      // Should this be lost, the next `pong` asks again.
      if (!this.#syncing) this.link.send({ type: "sync" });
      this.#syncing = true;
      return false;
    }
    const state = applyPatch(game.state, patch);
    const lastId = seat === game.seat && id !== undefined ? id : game.lastId;
    this.game = { ...game, seq, state, legal, lastId, deadline: localDeadline(deadline) };
    return true;
  }

  /** @param {api.ErrorMessage} error */
  #error(error) {
    if (this.#stage === "ready") return !this.requests.refused(error);
    if (HELLO_AGAIN_LATER.includes(error.code)) this.link.drop();
    else if (this.#stage === "returning") this.#receive({ type: "left", reason: "expired" });
    else if (error.code === "bad_token" && this.#token && (this.#name ?? this.me)) {
      this.#name ??= this.me?.name;
      this.#token = undefined;
      this.#hello();
    } else {
      this.#stop("closed", new MogulsError(error.code, error.message));
      return true;
    }
    return false;
  }
}
