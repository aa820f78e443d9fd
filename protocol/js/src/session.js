/** What outlives each socket: it says `hello`, returns to its table, and keeps the game's state. */

import { Connection } from "./connection.js";
import { Credentials } from "./credentials.js";
import { Explainer } from "./explainer.js";
import { MogulsError, Requests } from "./requests.js";
import { agrees, gameAfter, gameFrom } from "./state.js";

/** @import * as api from "./index.js" */

const HELLO_AGAIN_LATER = ["rate_limited", "unavailable", "too_many_guests", "overloaded", "draining"];
const WORTH_RESUMING = ["sign_in_required", "unavailable"];
const DISMISSALS = {
  banned: "You have been banned from this server.",
  erased: "The operator has erased all that the server knew of you.",
};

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
  /** @type {string | undefined} */
  announcement;
  /**
   * @protected
   * @type {MogulsError | undefined} Why the server stopped a client that it had greeted.
   */
  turnedAway;
  /** @protected */
  requests = new Requests(
    (message) => this.connection.send(message),
    () => this.table,
    (giveUp) => this.#signInAgain(giveUp),
  );
  /** @protected */
  connection;
  /** @protected */
  explainer;

  /** @type {Map<string, Set<(value: any) => void>>} */
  #listeners = new Map();
  /** @type {"hello" | "welcomed" | "watch" | "ready"} Requests wait until the table has been seen again. */
  #phase = "hello";
  /** Whether the latest `welcome` led to a seat. */
  #seated = false;
  #syncing = false;
  #credentials;
  /** @type {api.ErrorMessage | undefined} What the sign-in token got, while `resume` is being tried. */
  #signInRefusal;
  /** Rises whenever a socket is given up, so that a late token can tell. */
  #generation = 0;

  /** @param {api.Options} options */
  constructor({ url, WebSocket, ...credentials }) {
    this.#credentials = new Credentials(credentials);
    const listener = {
      opened: () => this.#signIn(),
      received: this.#receive.bind(this),
      misunderstood: () => this.#misunderstood(),
      dropped: this.#dropped.bind(this),
    };
    this.connection = new Connection(url, listener, WebSocket);
    this.explainer = new Explainer(this.connection, () => this.game?.table);
  }

  get resume() {
    return this.#credentials.resume;
  }

  get needsSignIn() {
    return this.#credentials.resumed && this.#credentials.spent;
  }

  /** @type {api.Client["on"]} */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  connect() {
    if (this.turnedAway?.code === "erased") return Promise.reject(this.turnedAway);
    this.turnedAway = undefined;
    this.#hold();
    this.#setStatus("connecting");
    this.connection.open();
    return this.requests.add(() => ({ message: {}, needless: () => true }));
  }

  wake() {
    // With no grace, giving up a socket that was merely slow would be a resignation.
    if (this.status !== "online" || this.table?.settings?.grace_seconds !== 0) this.connection.wake();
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

  #hold() {
    this.#generation++;
    this.requests.hold();
    this.explainer.hold();
  }

  async #signIn() {
    const credentials = this.#credentials;
    const generation = this.#generation;
    this.#phase = "hello";
    this.#signInRefusal = undefined;
    if (credentials.renewable) {
      await credentials.renew();
      if (generation !== this.#generation) return;
      this.connection.restartWatch();
    }
    const lacksToken = !credentials.token && (credentials.renewable || !!credentials.resume);
    if (!lacksToken) this.#hello();
    else this.#receive({ type: "error", code: "sign_in_required", message: "There is no sign-in token." });
  }

  #hello(resumed = false) {
    const { name, token, resume } = this.#credentials;
    this.#credentials.resumed = resumed;
    this.connection.send({ type: "hello", name, token: resumed ? resume : token, ref: "hello" });
  }

  /**
   * For a request that a `resume` token does not allow. A socket is greeted only once, so it takes a new one.
   * @param {() => void} giveUp
   */
  async #signInAgain(giveUp) {
    const generation = this.#generation;
    const wouldResign = this.table?.status === "running" && this.table.settings?.grace_seconds === 0;
    if (!this.#credentials.resumed || wouldResign) return giveUp();
    await this.#credentials.renew();
    if (generation !== this.#generation) return;
    if (this.#credentials.spent) return giveUp();
    this.#hold();
    this.connection.open();
    this.#setStatus("connecting");
  }

  #misunderstood() {
    const message = "The server could not read that. It may be too long.";
    this.requests.hold();
    if (this.#phase === "hello") this.#receive({ type: "error", code: "bad_message", message });
    else this.requests.rejectUnanswered(new MogulsError("bad_message", message));
  }

  /** @type {import("./connection.js").Listener["dropped"]} */
  #dropped(why) {
    this.#hold();
    if (why === "replaced") this.#stop(why, new MogulsError(why, "Another connection has taken this seat."));
    else if (why === "banned" || why === "erased")
      this.#receive({ type: "error", code: why, message: DISMISSALS[why] });
    else if (why === "restart") this.#setStatus("restarting");
    else if (why === "lost") this.#setStatus("reconnecting");
    else if (this.status === "online") this.#setStatus("connecting");
  }

  /**
   * @param {api.Status} status
   * @param {MogulsError} error
   */
  #stop(status, error) {
    this.#generation++;
    this.connection.close();
    this.requests.abandon(error);
    this.explainer.abandon(error);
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
    this.#credentials.hear(message);
    const applied = this.#apply(message);
    if (this.game) this.requests.applied(this.game.lastId);
    if (this.#phase === "ready" && this.requests.idle) this.connection.succeeded();
    if (applied && message.type !== "ok") this.#announce(message);
  }

  /** @param {Exclude<api.ServerMessage, { type: "ok" }>} message */
  #announce(message) {
    // Our refs would mean nothing to a listener.
    if ("ref" in message) delete message.ref;
    this.emit(message.type, message);
    this.emit("change");
  }

  /**
   * @param {api.ServerMessage} message
   * @returns {boolean} False if it was dropped, or was an error that a request has taken.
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
      case "snapshot":
        this.game = gameFrom(message);
        this.#syncing = false;
        break;
      case "update":
        return this.#update(message);
      case "explanation":
        this.explainer.explained(message);
        break;
      case "pong":
        if (this.game && !agrees(this.game, message)) this.connection.send({ type: "sync" });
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
      case "notice":
        if (message.lasting) this.announcement = message.text;
        break;
      case "notice_withdrawn":
        this.announcement = undefined;
        break;
      case "moved":
        this.requests.moved(message.ref);
        this.connection.moveTo(message.url);
        break;
      case "ok":
        if (!this.explainer.answered(message)) this.#confirmed(message.ref);
        break;
      case "error":
        if (Object.hasOwn(DISMISSALS, message.code)) return this.#turnAway(message);
        return !this.explainer.answered(message) && this.#error(message);
    }
    return true;
  }

  /** @param {api.Welcome} welcome */
  #welcome(welcome) {
    // It may have repeated `resume`.
    welcome.token = this.#credentials.token ?? "";
    const { player, name, token, table } = welcome;
    this.me = { player, name, token };
    this.#phase = "welcomed";
    this.#seated = !!table;
    this.paused = this.announcement = undefined;
    this.connection.welcomed();
  }

  /** @param {api.Ref} ref */
  #confirmed(ref) {
    if (ref === "hello") this.#greeted();
    else if (ref === "watch") this.#goOnline();
    else this.requests.confirmed(ref);
  }

  /** If we have a seat, its `table` and `snapshot` have come by now. */
  #greeted() {
    if (!this.#seated && this.requests.unanswered?.type === "leave") this.table = this.game = undefined;
    if (this.#seated || !this.table) {
      this.#goOnline();
      return;
    }
    // We had a table but have no seat: we were watching, or stayed away past the grace.
    this.#phase = "watch";
    // Or we left a finished table only to sign in, and a rematch needs the seat.
    const rejoins = this.requests.signingInAgain && this.game?.seat !== undefined;
    this.connection.send({ type: rejoins ? "join" : "watch", table: this.table.table, ref: "watch" });
  }

  #goOnline() {
    if (this.status === "closed") return;
    this.#phase = "ready";
    this.#setStatus("online");
    this.requests.release();
    this.explainer.release();
  }

  /** @param {api.Update} update */
  #update(update) {
    const { game } = this;
    if (!game || update.seq <= game.seq) return false;
    if (update.seq > game.seq + 1) {
      // Should this be lost, the next `pong` asks again.
      if (!this.#syncing) this.connection.send({ type: "sync" });
      this.#syncing = true;
      return false;
    }
    this.game = gameAfter(game, update);
    return true;
  }

  /** @param {api.ErrorMessage} error */
  #error(error) {
    if (this.#phase === "ready") return !this.requests.refused(error);
    if (this.#phase === "hello") return this.#helloRefused(error);
    if (HELLO_AGAIN_LATER.includes(error.code)) this.connection.drop();
    else if (error.ref === "watch") {
      this.#receive({ type: "left", reason: "expired" });
      this.#goOnline();
    } else return true;
    return false;
  }

  /**
   * @param {api.ErrorMessage} error
   * @returns {boolean} Whether that has stopped the client.
   */
  #helloRefused(error) {
    const credentials = this.#credentials;
    if (this.#signInRefusal && error.code === "sign_in_required") {
      // The seat is gone, so what counts is why the sign-in failed.
      credentials.resume = undefined;
      Object.assign(error, this.#signInRefusal);
    } else if (!this.#signInRefusal && WORTH_RESUMING.includes(error.code)) {
      credentials.refused = error.code === "sign_in_required" ? credentials.token : undefined;
      if (credentials.resume) {
        this.#signInRefusal = error;
        this.#hello(true);
        return false;
      }
    }
    const name = credentials.name ?? this.me?.name;
    const functionFailed = error.code === "sign_in_required" && credentials.failure;
    if (functionFailed) error.message += ` ${credentials.failure}`;
    if (functionFailed && this.me && this.status !== "connecting") {
      // It may work next time, while a lobby still keeps the seat.
      this.requests.rejectUnsent(new MogulsError(error.code, error.message));
      this.connection.drop();
    } else if (HELLO_AGAIN_LATER.includes(error.code)) this.connection.drop();
    else if (error.code === "bad_token" && credentials.token && name) {
      credentials.startAfresh(name);
      this.#hello();
    } else return this.#turnAway(error);
    return false;
  }

  /** @param {api.ErrorMessage} error */
  #turnAway({ code, message }) {
    const error = new MogulsError(code, message);
    if (Object.hasOwn(DISMISSALS, code) || (this.me && code === "sign_in_required")) this.turnedAway = error;
    if (code === "erased") {
      this.#credentials.startAfresh();
      this.me = this.table = this.game = undefined;
    }
    this.#stop("closed", error);
    return true;
  }
}
