import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, checksum } from "../../../protocol/js/src/index.js";
import { Harness, HOME, outcome, snapshot, table, update, WELCOME } from "./harness.js";

const MOVED = { type: "moved", url: "ws://other.test/ws" };

async function waitsAfterLosses(harness, losses) {
  const waits = [];
  while (waits.length < losses) {
    harness.hangUp();
    waits.push(await harness.connecting());
  }
  return waits;
}

for (const [chance, waits] of [
  [0, [250, 400, 640, 1030, 1500, 1500]],
  [0.999, [500, 800, 1280, 2050, 3000, 3000]],
]) {
  test(`waits grow to a limit, and start afresh after a success (jitter ${chance})`, async (t) => {
    t.mock.method(Math, "random", () => chance);
    const harness = await Harness.online(t);
    const measured = await waitsAfterLosses(harness, waits.length);
    await harness.greet(WELCOME);
    measured.push(...(await waitsAfterLosses(harness, 1)));
    for (const [index, wait] of [...waits, waits[0]].entries()) {
      assert.ok(Math.abs(measured[index] - wait) <= 10, `${measured}`);
    }
  });
}

test("a refused handshake is tried again soon, though no close follows its error", async (t) => {
  const harness = await Harness.online(t);
  harness.hangUp();
  await harness.connecting();
  harness.socket.onerror();
  assert.ok((await harness.connecting()) <= 810);
});

test("the client returns with its token, and says what is going on meanwhile", async (t) => {
  const harness = await Harness.playing(t);
  const statuses = [];
  harness.client.on("status", (status) => statuses.push(status));
  for (const code of [1006, 1012]) {
    harness.hangUp(code);
    await harness.seat();
  }
  assert.deepEqual(statuses, ["reconnecting", "online", "restarting", "online"]);
  assert.equal(harness.socket.sent[0].token, "k1");
});

test("a silent connection is given up without resigning, and one that answers is kept", async (t) => {
  const harness = await Harness.playing(t);
  await harness.pass(10_000);
  assert.deepEqual(harness.sent, [{ type: "ping" }]);
  harness.tell({ type: "pong" });
  await harness.pass(10_000);
  assert.equal(harness.client.status, "online");
  await harness.pass(8000);
  assert.equal(harness.client.status, "reconnecting");
  assert.equal(harness.socket.closedWith, 4001);
});

test("waking pings a live connection, and reopens a lost one at once", async (t) => {
  const harness = await Harness.playing(t);
  harness.client.wake();
  assert.deepEqual(harness.sent, [{ type: "ping" }]);
  harness.hangUp();
  harness.client.wake();
  assert.equal(await harness.connecting(), 0);
});

for (const [status, stop] of [
  ["replaced", (harness) => harness.hangUp(4000)],
  ["closed", (harness) => harness.client.close()],
]) {
  test(`a ${status} client fails its requests and stays away`, async (t) => {
    const harness = await Harness.playing(t);
    const move = outcome(harness.client.act({ type: "roll" }));
    const change = outcome(harness.client.next("change"));
    stop(harness);
    assert.equal(await change(), status);
    assert.equal(await outcome(harness.client.next("update"))(), status);
    assert.equal(await move(), status);
    assert.equal(await outcome(harness.client.sync())(), status);
    await harness.pass(60_000);
    assert.deepEqual(
      harness.sockets.map(({ closedWith }) => closedWith),
      [4001],
    );
  });
}

test("a spectator watches again", async (t) => {
  const harness = await Harness.online(t);
  harness.client.watch("t1");
  harness.confirm(table("running", { seats: [] }), snapshot({ seat: undefined }));
  harness.hangUp();
  await harness.greet(WELCOME);
  assert.deepEqual(harness.sent, [{ type: "watch", table: "t1" }]);
  assert.equal(harness.client.status, "reconnecting");
  harness.refuse("no_such_table");
  assert.deepEqual([harness.client.status, harness.client.table], ["online", undefined]);
});

test("a forgotten token makes a new player, and a refused name stops the client", async (t) => {
  const harness = new Harness(t, { token: "old" });
  await harness.accept();
  harness.refuse("bad_token");
  assert.deepEqual(harness.sent, [{ type: "hello", name: "Ada" }]);
  harness.refuse("bad_message");
  assert.equal(await harness.connected(), "bad_message");
  assert.equal(harness.client.status, "closed");
});

test("a gap in seq asks for one snapshot, and applies nothing until it comes", async (t) => {
  const harness = await Harness.playing(t);
  harness.tell(update(2, { patch: { turn: 2 } }), update(3, { patch: { turn: 3 } }));
  assert.deepEqual(harness.sent, [{ type: "sync" }]);
  assert.deepEqual(harness.client.game.state, { turn: 0 });
  harness.tell(snapshot({ seq: 3 }), update(4, { patch: { turn: 4 } }));
  assert.deepEqual(harness.client.game.state, { turn: 4 });
});

test("only a pong that disagrees asks for a snapshot", async (t) => {
  const harness = await Harness.playing(t);
  const pong = { type: "pong", seq: 0, checksum: checksum({ turn: 0 }) };
  harness.tell(pong);
  assert.deepEqual(harness.sent, []);
  harness.tell({ ...pong, seq: 1 }, { ...pong, checksum: 7 });
  assert.deepEqual(harness.sent, [{ type: "sync" }, { type: "sync" }]);
});

test("after moved, the request is repeated there, and a later drop goes home", async (t) => {
  const harness = await Harness.online(t);
  const joined = outcome(harness.client.join(" T1 "));
  harness.tell({ ...MOVED, ref: harness.socket.ref });
  await harness.greet(WELCOME);
  assert.equal(harness.socket.sent[0].token, "k1");
  assert.deepEqual(harness.sent, [{ type: "join", table: "t1" }]);
  harness.confirm(table("lobby"));
  assert.equal(await joined(), "done");
  harness.hangUp();
  await harness.connecting();
  assert.deepEqual(
    harness.sockets.map(({ url }) => url),
    [HOME, MOVED.url, HOME],
  );
});

test("a new table is passed on only once", async (t) => {
  const harness = await Harness.online(t);
  outcome(harness.client.create());
  assert.equal(harness.sent[0].anywhere, true);
  harness.tell({ ...MOVED, ref: harness.socket.ref });
  await harness.greet(WELCOME);
  assert.equal(harness.sent[0].anywhere, false);
});

test("nodes that point at each other are followed ever more slowly", async (t) => {
  const harness = new Harness(t);
  for (let hop = 0; hop < 8; hop++) await harness.accept(MOVED);
  assert.ok((await harness.connecting()) > 1000);
});

test("moved never leads from an encrypted address to a plain one", async (t) => {
  const harness = await Harness.online(t, { url: "wss://home.test" });
  harness.tell({ ...MOVED, ref: harness.socket.ref });
  await harness.connecting();
  assert.equal(harness.socket.url, "wss://home.test/ws");
});

test("an address that is no WebSocket's is refused at once", () => {
  for (const url of ["localhost:8000", "http://home.test/", "ws://", undefined]) {
    assert.throws(() => new Client({ url, name: "Ada" }), TypeError);
  }
});

test("the reading of an address that has opened is kept, through moved and through failures", async (t) => {
  const harness = new Harness(t, { url: "ws://home.test/moguls" });
  await harness.connecting();
  harness.socket.onerror();
  await harness.accept(MOVED);
  await harness.connecting();
  await waitsAfterLosses(harness, 2);
  const socket = "ws://home.test/moguls/ws";
  assert.deepEqual(
    harness.sockets.map(({ url }) => url),
    ["ws://home.test/moguls", socket, MOVED.url, socket, socket],
  );
});
