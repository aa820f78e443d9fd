/** A client on a virtual clock, whose server is played by the test. */

import { Client } from "../../../protocol/js/src/index.js";

export const HOME = "ws://home.test/ws";
export const WELCOME = { type: "welcome", player: "p1", name: "Ada", token: "k1" };

export const table = (status, fields) => ({
  type: "table",
  table: "t1",
  status,
  seats: [{ player: "p1", name: "Ada", entropy: "given" }],
  ...fields,
});

export const update = (seq, fields) => ({ type: "update", seq, seat: 0, patch: {}, legal: {}, ...fields });

export const snapshot = (fields) => ({
  type: "snapshot",
  table: "t1",
  seq: 0,
  seat: 0,
  last_id: 0,
  state: { turn: 0 },
  legal: { 0: { roll: true } },
  ...fields,
});

/** Lets every promise that can settle do so. */
const settle = () => new Promise(setImmediate);

/** What has become of a request so far: "waiting", "done" or the code of its error. */
export function outcome(request) {
  let result = "waiting";
  request.then(
    () => (result = "done"),
    (error) => (result = error.code),
  );
  return () => settle().then(() => result);
}

export class Harness {
  sockets = [];

  constructor(t, options) {
    this.timers = t.mock.timers;
    this.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    const { sockets } = this;
    class WebSocket {
      readyState = 0;
      /** Without their refs, of which `ref` is the latest. */
      sent = [];

      constructor(url) {
        this.url = url;
        sockets.push(this);
      }

      send(frame) {
        const { ref, ...message } = JSON.parse(frame);
        this.sent.push(message);
        this.ref = ref ?? this.ref;
      }

      close(code) {
        this.closedWith = code;
      }
    }
    this.client = new Client({ url: HOME, name: "Ada", WebSocket, ...options });
    this.connected = outcome(this.client.connect());
    t.after(() => this.client.close());
  }

  static async online(t, options) {
    const harness = new Harness(t, options);
    await harness.greet(WELCOME);
    return harness;
  }

  static async playing(t) {
    const harness = new Harness(t);
    await harness.seat();
    return harness;
  }

  get socket() {
    return this.sockets.at(-1);
  }

  /** What has been sent on the latest socket since its `hello` and the `ping` behind that. */
  get sent() {
    return this.socket.sent.slice(2);
  }

  async pass(ms) {
    this.timers.tick(ms);
    await settle();
  }

  /** Runs the clock until the client connects, and returns how long that took. */
  async connecting() {
    await settle();
    let waitedMs = 0;
    for (; !this.socket || this.socket.closedWith; waitedMs += 10) {
      if (waitedMs > 60_000) throw new Error("The client did not connect.");
      await this.pass(10);
    }
    return waitedMs;
  }

  async accept(...messages) {
    await this.connecting();
    this.socket.readyState = 1;
    this.socket.onopen();
    this.tell(...messages);
  }

  async greet(...messages) {
    await this.accept();
    this.confirm(...messages);
    this.tell({ type: "pong" });
  }

  seat(fields) {
    return this.greet({ ...WELCOME, table: "t1" }, table("running"), snapshot(fields));
  }

  tell(...messages) {
    for (const message of messages) this.socket.onmessage({ data: JSON.stringify(message) });
  }

  confirm(...messages) {
    const { ref } = this.socket;
    this.tell(...messages, { type: "ok", ref });
  }

  /** Answers the move `id`, or else the latest `ref`. */
  refuse(code, id) {
    this.tell({ type: "error", code, message: code, ...(id ? { id } : { ref: this.socket.ref }) });
  }

  hangUp(code = 1006) {
    this.socket.onclose({ code });
  }
}
