import assert from "node:assert/strict";
import { test } from "node:test";
import { outcome, Scene, table, update, WELCOME } from "./scene.js";

const ROLL = { type: "roll" };
const act = (id, action = ROLL) => ({ type: "act", id, action });

test("moves go one at a time, numbered from the seat's last, and each awaits its own update", async (t) => {
  const scene = new Scene(t);
  await scene.seat({ last_id: 7 });
  const first = outcome(scene.client.act(ROLL));
  outcome(scene.client.act({ type: "buy" }));
  scene.tell(update(1, { seat: 1, id: 8 }));
  assert.equal(await first(), "waiting");
  assert.deepEqual(scene.sent, [act(8)]);
  scene.tell(update(2, { id: 8 }));
  assert.equal(await first(), "done");
  assert.deepEqual(scene.sent, [act(8), act(9, { type: "buy" })]);
});

for (const [story, action, found, result, resent] of [
  ["that was applied is not sent again", ROLL, { seq: 1, last_id: 1 }, "done", []],
  ["that was lost is sent again with its id", ROLL, {}, "waiting", [act(1)]],
  ["is dropped if the game has gone on", ROLL, { seq: 3 }, "stale", []],
  [
    "to resign holds in any position",
    { type: "resign" },
    { seq: 3 },
    "waiting",
    [act(1, { type: "resign" })],
  ],
]) {
  test(`an unanswered move ${story}`, async (t) => {
    const scene = await Scene.playing(t);
    const move = outcome(scene.client.act(action));
    scene.hangUp();
    await scene.seat(found);
    assert.equal(await move(), result);
    assert.deepEqual(scene.sent, resent);
  });
}

test("a move chosen while the link is down is made only in the position that it was chosen in", async (t) => {
  const scene = await Scene.playing(t);
  for (const [result, sent] of [
    ["stale", []],
    ["waiting", [act(1)]],
  ]) {
    scene.hangUp();
    const move = outcome(scene.client.act(ROLL));
    await scene.seat({ seq: 3 });
    assert.equal(await move(), result);
    assert.deepEqual(scene.sent, sent);
  }
});

test("a move that was waiting its turn when the link dropped is not made late", async (t) => {
  const scene = await Scene.playing(t);
  outcome(scene.client.say("Here goes"));
  const move = outcome(scene.client.act(ROLL));
  scene.hangUp();
  await scene.seat({ seq: 3 });
  assert.equal(await move(), "stale");
});

test("a refusal rejects with its code, and a duplicate counts as done", async (t) => {
  const scene = await Scene.playing(t);
  for (const [code, result] of [
    ["not_your_turn", "not_your_turn"],
    ["duplicate", "done"],
  ]) {
    const move = outcome(scene.client.act(ROLL));
    scene.refuse(code, 1);
    assert.equal(await move(), result);
  }
});

test("a busy server gets the same move again after a wait, but not for ever", async (t) => {
  const scene = await Scene.playing(t);
  const move = outcome(scene.client.act(ROLL));
  const moves = () => scene.sent.filter(({ type }) => type === "act");
  for (let tries = 1; tries <= 13; tries++) {
    scene.refuse(tries % 2 ? "rate_limited" : "unavailable", 1);
    assert.deepEqual(moves(), Array(tries).fill(act(1)));
    await scene.pass(3000);
  }
  assert.equal(await move(), "rate_limited");
});

test("a line of chat is never said twice, but one that was not sent yet goes out", async (t) => {
  const scene = await Scene.playing(t);
  const line = outcome(scene.client.say("One"));
  scene.hangUp();
  outcome(scene.client.say("Two"));
  await scene.seat();
  assert.equal(await line(), "interrupted");
  assert.deepEqual(scene.sent, [{ type: "chat", text: "Two" }]);
});

test("a table or a bot that was made before the drop is not made again", async (t) => {
  const scene = await Scene.online(t);
  const withBot = [...table().seats, { player: "p2", bot: "hard" }];
  for (const [ask, found] of [
    [() => scene.client.create(), table("lobby")],
    [() => scene.client.addBot("hard"), table("lobby", { seats: withBot })],
  ]) {
    const request = outcome(ask());
    scene.hangUp();
    await scene.accept({ ...WELCOME, table: "t1" }, found);
    assert.equal(await request(), "done");
    assert.deepEqual(scene.sent, []);
  }
});

test("a request that the server hangs up on fails, and the next goes out", async (t) => {
  const scene = await Scene.online(t);
  const joined = outcome(scene.client.join("x".repeat(100_000)));
  outcome(scene.client.quickMatch());
  scene.hangUp(1009);
  await scene.accept(WELCOME);
  assert.equal(await joined(), "bad_message");
  assert.deepEqual(scene.sent, [{ type: "quick_match" }]);
});

test("a hello that the server hangs up on stops the client", async (t) => {
  const scene = new Scene(t, { name: "x".repeat(100_000) });
  await scene.accept();
  scene.hangUp(1009);
  await scene.pass(60_000);
  assert.equal(await scene.connected(), "bad_message");
  assert.equal(scene.sockets.length, 1);
});

test("entropy is given once the commitment is known, and the witness keeps both", async (t) => {
  const scene = await Scene.online(t);
  const lobby = (entropy) => table("lobby", { commitment: "c0", seats: [{ player: "p1", entropy }] });
  scene.tell(lobby(), lobby());
  const [{ entropy }] = scene.sent;
  assert.match(entropy, /^[0-9a-f]{32}$/);
  scene.tell(lobby(entropy));
  assert.deepEqual(scene.client.witness, { table: "t1", commitment: "c0", entropy, accepted: true });
  assert.equal(scene.sent.length, 1);
});

test("a request that cannot be written is rejected, and the next one goes", async (t) => {
  const scene = await Scene.playing(t);
  await assert.rejects(scene.client.act({ type: "build", square: 1n }), TypeError);
  outcome(scene.client.act(ROLL));
  assert.deepEqual(scene.sent, [act(1)]);
});

test("configure keeps what is undefined, lifts the round limit, and refuses a name it does not know", async (t) => {
  const scene = await Scene.online(t);
  scene.tell(table("lobby", { settings: { turn_seconds: 30, round_limit: 20 } }));
  assert.equal(await outcome(scene.client.configure({ turnSeconds: 5 }))(), "bad_message");
  const change = outcome(scene.client.configure({ turn_seconds: undefined, round_limit: undefined }));
  assert.deepEqual(scene.sent, [{ type: "configure", settings: { turn_seconds: 30 } }]);
  scene.tell(table("lobby", { settings: { turn_seconds: 30 } }));
  assert.equal(await change(), "done");
});
