/** The client against a server that ignores `ref`. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, outcome, table, WELCOME } from "./harness.js";

const PONG = { type: "pong" };
const SEATED = [{ ...WELCOME, table: "t1" }, table("lobby")];
const WITH_BOT = table("lobby", { seats: [...table().seats, { player: "p2", bot: "normal" }] });

const error = (code) => ({ type: "error", code, message: code });
const types = (harness) => harness.sent.map(({ type }) => type);
const marker = (harness) => harness.sent.findLast(({ type }) => type === "act").id;

async function inLobby(t) {
  const harness = new Harness(t);
  await harness.accept(...SEATED, PONG);
  return harness;
}

test("a request is done once its marker is refused, and listeners hear of neither", async (t) => {
  const harness = new Harness(t);
  const heard = [];
  for (const type of ["ok", "error", "pong"]) harness.client.on(type, (message) => heard.push(message));
  await harness.accept(...SEATED);
  assert.equal(await harness.connected(), "waiting");
  harness.tell(PONG);
  assert.equal(await harness.connected(), "done");
  const added = outcome(harness.client.addBot());
  assert.deepEqual(harness.sent[1].action, { type: "offer", to: 0 });
  harness.tell(WITH_BOT);
  assert.equal(await added(), "waiting");
  harness.refuse("not_started", marker(harness));
  assert.equal(await added(), "done");
  assert.deepEqual(heard, []);
});

test("neither a rival's bot nor an earlier marker is taken for success", async (t) => {
  const harness = await inLobby(t);
  const [first, second] = [outcome(harness.client.addBot()), outcome(harness.client.addBot())];
  const earlier = marker(harness);
  harness.tell(WITH_BOT, error("table_full"));
  harness.refuse("not_started", earlier);
  assert.deepEqual([await first(), await second()], ["table_full", "waiting"]);
});

test("the pongs of a paused server keep the connection, and settle nothing", async (t) => {
  const harness = await inLobby(t);
  const added = outcome(harness.client.addBot());
  for (let pings = 0; pings < 3; pings++) {
    await harness.pass(10_000);
    harness.tell(PONG);
  }
  assert.deepEqual([await added(), harness.client.status], ["waiting", "online"]);
  harness.refuse("not_started", marker(harness));
  assert.equal(await added(), "done");
});

for (const [dropped, answers, resent] of [
  ["request", [error("rate_limited"), PONG], ["add_bot", "act"]],
  ["request and the ping", [error("rate_limited"), error("rate_limited")], ["add_bot", "act"]],
  ["ping", [error("rate_limited")], ["act"]],
]) {
  test(`when the rate limit drops the marker and the ${dropped}, one bot is added`, async (t) => {
    const harness = await inLobby(t);
    harness.client.wake();
    const added = outcome(harness.client.addBot());
    harness.tell(...answers);
    harness.refuse("rate_limited", marker(harness));
    assert.equal(await added(), "waiting");
    await harness.pass(250);
    await harness.pass(250);
    assert.deepEqual(types(harness), ["ping", "add_bot", "act", ...resent]);
    harness.refuse("not_started", marker(harness));
    assert.equal(await added(), "done");
  });
}

test("rate_limited may stand in for the first pong", async (t) => {
  const harness = new Harness(t);
  await harness.accept(WELCOME, error("rate_limited"));
  assert.equal(await harness.connected(), "done");
});

test("after a forgotten token, the first pong does not answer the second hello", async (t) => {
  const harness = new Harness(t, { token: "old" });
  await harness.accept(error("bad_token"), PONG);
  assert.equal(await harness.connected(), "waiting");
  harness.tell(WELCOME);
  harness.refuse("not_at_a_table", marker(harness));
  assert.equal(await harness.connected(), "done");
});

test("each connection is judged afresh", async (t) => {
  const harness = new Harness(t);
  await harness.accept(WELCOME, PONG);
  const created = outcome(harness.client.create());
  harness.tell({ type: "moved", url: "ws://other.test/ws" });
  await harness.greet(WELCOME);
  assert.deepEqual(harness.sent, [{ type: "create", settings: {}, anywhere: false }]);
  harness.hangUp();
  await harness.accept(WELCOME, PONG);
  assert.deepEqual(types(harness), ["create", "act"]);
  harness.tell(table("lobby"));
  harness.refuse("not_started", marker(harness));
  assert.equal(await created(), "done");
});
