import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, outcome, snapshot, table, update, WELCOME } from "./harness.js";

const ROLL = { type: "roll" };
const act = (id, action = ROLL) => ({ type: "act", id, action });
const lobby = (...levels) =>
  table("lobby", { seats: [...table().seats, ...levels.map((bot) => ({ player: bot, bot }))] });

test("moves go one at a time, numbered from the seat's last, and each awaits its own update", async (t) => {
  const harness = new Harness(t);
  await harness.seat({ last_id: 7 });
  const first = outcome(harness.client.act(ROLL));
  outcome(harness.client.act({ type: "buy" }));
  harness.tell(update(1, { seat: 1, id: 8 }));
  assert.equal(await first(), "waiting");
  assert.deepEqual(harness.sent, [act(8)]);
  harness.tell(update(2, { id: 8 }));
  assert.equal(await first(), "done");
  assert.deepEqual(harness.sent, [act(8), act(9, { type: "buy" })]);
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
    const harness = await Harness.playing(t);
    const move = outcome(harness.client.act(action));
    harness.hangUp();
    await harness.seat(found);
    assert.equal(await move(), result);
    assert.deepEqual(harness.sent, resent);
  });
}

test("a move chosen while the connection is down is made only in the position that it was chosen in", async (t) => {
  const harness = await Harness.playing(t);
  for (const [result, sent] of [
    ["stale", []],
    ["waiting", [act(1)]],
  ]) {
    harness.hangUp();
    const move = outcome(harness.client.act(ROLL));
    await harness.seat({ seq: 3 });
    assert.equal(await move(), result);
    assert.deepEqual(harness.sent, sent);
  }
});

test("a move that was waiting its turn when the connection dropped is not made late", async (t) => {
  const harness = await Harness.playing(t);
  outcome(harness.client.say("Here goes"));
  const move = outcome(harness.client.act(ROLL));
  harness.hangUp();
  await harness.seat({ seq: 3 });
  assert.equal(await move(), "stale");
});

test("a refusal rejects with its code, and a duplicate counts as done", async (t) => {
  const harness = await Harness.playing(t);
  for (const [code, result] of [
    ["not_your_turn", "not_your_turn"],
    ["duplicate", "done"],
  ]) {
    const move = outcome(harness.client.act(ROLL));
    harness.refuse(code, 1);
    assert.equal(await move(), result);
  }
});

test("a busy server gets the same move again after a wait, but not for ever", async (t) => {
  const harness = await Harness.playing(t);
  const move = outcome(harness.client.act(ROLL));
  const moves = () => harness.sent.filter(({ type }) => type === "act");
  for (let tries = 1; tries <= 13; tries++) {
    harness.refuse(tries % 2 ? "rate_limited" : "unavailable", 1);
    assert.deepEqual(moves(), Array(tries).fill(act(1)));
    await harness.pass(3000);
  }
  assert.equal(await move(), "rate_limited");
});

test("a spectator or a held seat that was removed before the drop is not removed again", async (t) => {
  const harness = await Harness.playing(t);
  for (const [status, list] of [
    ["running", "watchers"],
    ["lobby", "expected"],
  ]) {
    harness.tell(table(status, { host: "p1", [list]: [{ player: "p2" }] }));
    const removed = outcome(harness.client.remove("p2"));
    harness.hangUp();
    await harness.greet({ ...WELCOME, table: "t1" }, table(status, { host: "p1" }));
    assert.equal(await removed(), "done");
  }
});

test("a rematch on another node is joined by its id, ahead of later requests", async (t) => {
  const harness = await Harness.playing(t);
  harness.tell(table("finished", { rematch: "t2" }));
  const rematch = harness.client.rematch();
  outcome(harness.client.say("Again!"));
  harness.refuse("rematch_elsewhere");
  harness.confirm(table("lobby", { table: "t2" }));
  assert.equal((await rematch).table, "t2");
  assert.deepEqual(harness.sent, [
    { type: "rematch" },
    { type: "join", table: "t2" },
    { type: "chat", text: "Again!" },
  ]);
});

test("the options of a quick match and a rematch are sent, and a deadline keeps its warnings", async (t) => {
  const harness = await Harness.playing(t);
  harness.tell(update(1, { deadline: { seat: 0, in_ms: 5, missed: 2, final: true } }));
  assert.deepEqual(harness.client.game.deadline, { seat: 0, at: Date.now() + 5, missed: 2, final: true });
  outcome(harness.client.quickMatch({ grace_alone_seconds: 600 }));
  outcome(harness.client.rematch({ anew: true }));
  harness.confirm();
  assert.deepEqual(harness.sent, [
    { type: "quick_match", grace_alone_seconds: 600 },
    { type: "rematch", anew: true },
  ]);
});

test("a line of chat is never said twice, but one that was not sent yet goes out", async (t) => {
  const harness = await Harness.playing(t);
  const line = outcome(harness.client.say("One"));
  harness.hangUp();
  outcome(harness.client.say("Two"));
  await harness.seat();
  assert.equal(await line(), "interrupted");
  assert.deepEqual(harness.sent, [{ type: "chat", text: "Two" }]);
});

test("a table or a bot that was made before the drop is not made again", async (t) => {
  const harness = await Harness.online(t);
  const withBot = [...table().seats, { player: "p2", bot: "hard" }];
  for (const [ask, found] of [
    [() => harness.client.create(), table("lobby")],
    [() => harness.client.addBot("hard"), table("lobby", { seats: withBot })],
  ]) {
    const request = outcome(ask());
    harness.hangUp();
    await harness.greet({ ...WELCOME, table: "t1" }, found);
    assert.equal(await request(), "done");
    assert.deepEqual(harness.sent, []);
  }
});

test("only the answer with its ref settles a request, and listeners hear of no ok or ref", async (t) => {
  const harness = await Harness.online(t);
  const heard = [];
  for (const type of ["ok", "error"]) harness.client.on(type, (message) => heard.push(message));
  const added = outcome(harness.client.addBot());
  const stray = { type: "error", code: "rate_limited", message: "Slow down." };
  harness.tell(lobby("normal"), { type: "ok", ref: 99 }, stray, { ...stray, ref: 99 });
  assert.equal(await added(), "waiting");
  harness.refuse("table_full");
  assert.equal(await added(), "table_full");
  assert.deepEqual(heard, [stray, stray]);
});

test("a request that the server cannot parse fails, although its error has no ref", async (t) => {
  const harness = await Harness.playing(t);
  const line = outcome(harness.client.say("\ud83d"));
  harness.tell({ type: "error", code: "bad_message", message: "Not valid JSON." });
  assert.equal(await line(), "bad_message");
});

for (const [story, ask, host, found, resent] of [
  [
    "a bot, when one of another level has come",
    (client) => client.addBot("hard"),
    "p1",
    lobby("easy", "normal"),
    true,
  ],
  ["a removal that was made", (client) => client.remove("easy"), "p1", lobby(), false],
  ["a removal that was not made", (client) => client.remove("easy"), "p1", lobby("easy"), true],
  ["a removal that only the host can have made", (client) => client.remove("easy"), "p2", lobby(), true],
  ["a start that was made", (client) => client.start(), "p1", snapshot(), false],
  ["a start that only the host can have made", (client) => client.start(), "p2", snapshot(), true],
]) {
  test(`after a drop, ${story} is ${resent ? "" : "not "}asked for again`, async (t) => {
    const harness = await Harness.online(t);
    harness.tell({ ...lobby("easy"), host });
    const request = outcome(ask(harness.client));
    const { sent } = harness;
    harness.hangUp();
    await harness.greet({ ...WELCOME, table: "t1" }, found);
    assert.equal(await request(), resent ? "waiting" : "done");
    assert.deepEqual(harness.sent, resent ? sent : []);
  });
}

test("a line that was refused for now is sent again after a drop", async (t) => {
  const harness = await Harness.playing(t);
  const line = outcome(harness.client.say("One"));
  harness.refuse("rate_limited");
  harness.hangUp();
  await harness.seat();
  assert.deepEqual(harness.sent, [{ type: "chat", text: "One" }]);
  harness.confirm();
  assert.equal(await line(), "done");
});

test("a leave whose answer is lost is done, and so is going where you are", async (t) => {
  const harness = await Harness.playing(t);
  assert.equal(await outcome(harness.client.join("t1"))(), "done");
  const left = outcome(harness.client.leave());
  harness.hangUp();
  await harness.greet(WELCOME);
  assert.equal(await left(), "done");
  assert.equal(await outcome(harness.client.leave())(), "done");
  assert.deepEqual([harness.sent, harness.client.table], [[], undefined]);
});

test("watching your own table, starting a begun game and changing no setting send nothing", async (t) => {
  const harness = await Harness.playing(t);
  const { client } = harness;
  harness.tell(table("running", { settings: { jackpot: true } }));
  for (const request of [client.watch(" T1"), client.start(), client.configure({ jackpot: true })]) {
    assert.equal(await outcome(request)(), "done");
  }
  assert.deepEqual(harness.sent, []);
});

test("a leave is done if the table closes just ahead of it", async (t) => {
  const harness = await Harness.playing(t);
  const left = outcome(harness.client.leave());
  harness.tell({ type: "left", reason: "closed" });
  harness.refuse("not_at_a_table");
  assert.equal(await left(), "done");
});

test("a request that the server hangs up on fails, and the next goes out", async (t) => {
  const harness = await Harness.online(t);
  const joined = outcome(harness.client.join("x".repeat(100_000)));
  outcome(harness.client.quickMatch());
  harness.hangUp(1009);
  await harness.greet(WELCOME);
  assert.equal(await joined(), "bad_message");
  assert.deepEqual(harness.sent, [{ type: "quick_match" }]);
});

test("a hello that the server hangs up on stops the client", async (t) => {
  const harness = new Harness(t, { name: "x".repeat(100_000) });
  await harness.accept();
  harness.hangUp(1009);
  await harness.pass(60_000);
  assert.equal(await harness.connected(), "bad_message");
  assert.equal(harness.sockets.length, 1);
});

test("a request that cannot be written is rejected, and the next one goes", async (t) => {
  const harness = await Harness.playing(t);
  await assert.rejects(harness.client.act({ type: "build", square: 1n }), TypeError);
  outcome(harness.client.act(ROLL));
  assert.deepEqual(harness.sent, [act(1)]);
});

test("configure keeps what is undefined, lifts the round limit, and refuses a name it does not know", async (t) => {
  const harness = await Harness.online(t);
  harness.tell(table("lobby", { settings: { turn_seconds: 30, round_limit: 20 } }));
  assert.equal(await outcome(harness.client.configure({ turnSeconds: 5 }))(), "bad_message");
  const change = outcome(harness.client.configure({ turn_seconds: undefined, round_limit: undefined }));
  assert.deepEqual(harness.sent, [{ type: "configure", settings: { turn_seconds: 30 } }]);
  harness.confirm(table("lobby", { settings: { turn_seconds: 30 } }));
  assert.equal(await change(), "done");
});
