import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, checksum } from "../../../protocol/js/src/index.js";
import { HOME, outcome, Scene, snapshot, table, update, WELCOME } from "./scene.js";

const MOVED = { type: "moved", url: "ws://other.test/ws" };

async function waitsAfterLosses(scene, losses) {
  const waits = [];
  while (waits.length < losses) {
    scene.hangUp();
    waits.push(await scene.dialled());
  }
  return waits;
}

for (const [chance, waits] of [
  [0, [250, 400, 640, 1030, 1500, 1500]],
  [0.999, [500, 800, 1280, 2050, 3000, 3000]],
]) {
  test(`waits grow to a limit, and start afresh after a success (jitter ${chance})`, async (t) => {
    t.mock.method(Math, "random", () => chance);
    const scene = await Scene.online(t);
    const measured = await waitsAfterLosses(scene, waits.length);
    await scene.accept(WELCOME);
    measured.push(...(await waitsAfterLosses(scene, 1)));
    for (const [index, wait] of [...waits, waits[0]].entries()) {
      assert.ok(Math.abs(measured[index] - wait) <= 10, `${measured}`);
    }
  });
}

test("a refused handshake is tried again soon, though no close follows its error", async (t) => {
  const scene = await Scene.online(t);
  scene.hangUp();
  await scene.dialled();
  scene.socket.onerror();
  assert.ok((await scene.dialled()) <= 810);
});

test("the client returns with its token, and says what is going on meanwhile", async (t) => {
  const scene = await Scene.playing(t);
  const statuses = [];
  scene.client.on("status", (status) => statuses.push(status));
  for (const code of [1006, 1012]) {
    scene.hangUp(code);
    await scene.seat();
  }
  assert.deepEqual(statuses, ["reconnecting", "online", "restarting", "online"]);
  assert.equal(scene.socket.sent[0].token, "k1");
});

test("a silent link is given up without resigning, and one that answers is kept", async (t) => {
  const scene = await Scene.playing(t);
  await scene.pass(10_000);
  assert.deepEqual(scene.sent, [{ type: "ping" }]);
  scene.tell({ type: "pong" });
  await scene.pass(10_000);
  assert.equal(scene.client.status, "online");
  await scene.pass(8000);
  assert.equal(scene.client.status, "reconnecting");
  assert.equal(scene.socket.closedWith, 4001);
});

test("waking pings a live link, and redials a lost one at once", async (t) => {
  const scene = await Scene.playing(t);
  scene.client.wake();
  assert.deepEqual(scene.sent, [{ type: "ping" }]);
  scene.hangUp();
  scene.client.wake();
  assert.equal(await scene.dialled(), 0);
});

for (const [status, stop] of [
  ["replaced", (scene) => scene.hangUp(4000)],
  ["closed", (scene) => scene.client.close()],
]) {
  test(`a ${status} client fails its requests and stays away`, async (t) => {
    const scene = await Scene.playing(t);
    const move = outcome(scene.client.act({ type: "roll" }));
    const change = outcome(scene.client.next("change"));
    stop(scene);
    assert.equal(await change(), status);
    assert.equal(await outcome(scene.client.next("update"))(), status);
    assert.equal(await move(), status);
    assert.equal(await outcome(scene.client.sync())(), status);
    await scene.pass(60_000);
    assert.deepEqual(
      scene.sockets.map(({ closedWith }) => closedWith),
      [4001],
    );
  });
}

test("a spectator watches again", async (t) => {
  const scene = await Scene.online(t);
  scene.client.watch("t1");
  scene.tell(table("running", { seats: [] }), snapshot({ seat: undefined }));
  scene.hangUp();
  await scene.accept(WELCOME);
  assert.deepEqual(scene.sent, [{ type: "watch", table: "t1" }]);
});

test("a forgotten token makes a new player, and a refused name stops the client", async (t) => {
  const scene = new Scene(t, { token: "old" });
  await scene.accept();
  scene.refuse("bad_token");
  assert.deepEqual(scene.sent, [{ type: "hello", name: "Ada" }]);
  scene.refuse("bad_message");
  assert.equal(await scene.connected(), "bad_message");
  assert.equal(scene.client.status, "closed");
});

test("a gap in seq asks for one snapshot, and applies nothing until it comes", async (t) => {
  const scene = await Scene.playing(t);
  scene.tell(update(2, { patch: { turn: 2 } }), update(3, { patch: { turn: 3 } }));
  assert.deepEqual(scene.sent, [{ type: "sync" }]);
  assert.deepEqual(scene.client.game.state, { turn: 0 });
  scene.tell(snapshot({ seq: 3 }), update(4, { patch: { turn: 4 } }));
  assert.deepEqual(scene.client.game.state, { turn: 4 });
});

test("only a pong that disagrees asks for a snapshot", async (t) => {
  const scene = await Scene.playing(t);
  const pong = { type: "pong", seq: 0, checksum: checksum({ turn: 0 }) };
  scene.tell(pong);
  assert.deepEqual(scene.sent, []);
  scene.tell({ ...pong, seq: 1 }, { ...pong, checksum: 7 });
  assert.deepEqual(scene.sent, [{ type: "sync" }, { type: "sync" }]);
});

test("after moved, the request is repeated there, and a later drop goes home", async (t) => {
  const scene = await Scene.online(t);
  const joined = outcome(scene.client.join(" T1 "));
  scene.tell(MOVED);
  await scene.accept(WELCOME);
  assert.equal(scene.socket.sent[0].token, "k1");
  assert.deepEqual(scene.sent, [{ type: "join", table: "t1" }]);
  scene.tell(table("lobby"));
  assert.equal(await joined(), "done");
  scene.hangUp();
  await scene.dialled();
  assert.deepEqual(
    scene.sockets.map(({ url }) => url),
    [HOME, MOVED.url, HOME],
  );
});

test("a new table is passed on only once", async (t) => {
  const scene = await Scene.online(t);
  outcome(scene.client.create());
  assert.equal(scene.sent[0].anywhere, true);
  scene.tell(MOVED);
  await scene.accept(WELCOME);
  assert.equal(scene.sent[0].anywhere, false);
});

test("nodes that point at each other are followed ever more slowly", async (t) => {
  const scene = new Scene(t);
  for (let hop = 0; hop < 8; hop++) await scene.accept(MOVED);
  assert.ok((await scene.dialled()) > 1000);
});

test("moved never leads from an encrypted address to a plain one", async (t) => {
  const scene = await Scene.online(t, { url: "wss://home.test" });
  scene.tell(MOVED);
  await scene.dialled();
  assert.equal(scene.socket.url, "wss://home.test/ws");
});

test("an address that is no WebSocket's is refused at once", () => {
  for (const url of ["localhost:8000", "http://home.test/", "ws://", undefined]) {
    assert.throws(() => new Client({ url, name: "Ada" }), TypeError);
  }
});
