import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, outcome, snapshot, table, update, WELCOME } from "./harness.js";

const EXPLAIN = { type: "explain" };
const ROLL = { type: "act", id: 1, action: { type: "roll" } };
const explanation = (seq) => ({ type: "explanation", seq, rents: [], blocked: [] });

test("a move neither waits for an explanation nor fails with it", async (t) => {
  const harness = await Harness.playing(t);
  const errors = [];
  harness.client.on("error", (error) => errors.push(error));
  const explained = outcome(harness.client.explain());
  const moved = outcome(harness.client.act(ROLL.action));
  assert.deepEqual(harness.sent, [EXPLAIN, ROLL]);
  harness.refuse("bad_message");
  assert.deepEqual([await explained(), await moved(), errors], ["bad_message", "waiting", []]);
  harness.tell(update(1, { id: 1 }));
  assert.equal(await moved(), "done");
});

test("those who ask while an explanation is on its way share the next", async (t) => {
  const harness = await Harness.playing(t);
  const answers = [1, 2, 3].map(() => harness.client.explain());
  const event = harness.client.next("explanation");
  harness.confirm(explanation(0));
  harness.confirm(explanation(1));
  assert.deepEqual(await Promise.all([event, ...answers]), [0, 0, 1, 1].map(explanation));
  assert.deepEqual(harness.sent, [EXPLAIN, EXPLAIN]);
});

test("an explanation is asked for again after a drop, and after the rate limit", async (t) => {
  const harness = await Harness.playing(t);
  const answer = harness.client.explain();
  harness.hangUp();
  await harness.seat();
  harness.refuse("rate_limited");
  await harness.pass(500);
  assert.deepEqual(harness.sent, [EXPLAIN, EXPLAIN]);
  harness.confirm(explanation(0));
  assert.deepEqual(await answer, explanation(0));
});

test("nothing is asked about a table that has been left, and the promise may be ignored", async (t) => {
  const harness = await Harness.playing(t);
  harness.hangUp();
  const late = outcome(harness.client.explain());
  await harness.greet(
    { ...WELCOME, table: "t2" },
    table("running", { table: "t2" }),
    snapshot({ table: "t2" }),
  );
  assert.equal(await late(), "stale");
  harness.tell({ type: "left", reason: "left" });
  harness.client.explain();
  assert.equal(await outcome(harness.client.explain())(), "not_at_a_table");
  assert.deepEqual(harness.sent, []);
});

test("closing the client settles an explanation", async (t) => {
  const harness = await Harness.playing(t);
  const explained = outcome(harness.client.explain());
  harness.client.close();
  assert.equal(await explained(), "closed");
});

test("a server that ignores refs is not asked to explain", async (t) => {
  const harness = new Harness(t);
  await harness.accept({ ...WELCOME, table: "t1" }, table("running"), snapshot(), { type: "pong" });
  assert.equal(await outcome(harness.client.explain())(), "bad_message");
  assert.deepEqual(harness.sent, []);
});

test("each call of history gets its own page", async (t) => {
  const harness = await Harness.online(t);
  const pages = [
    { type: "games", games: [{ table: "t2" }], next: "n" },
    { type: "games", games: [{ table: "t1" }] },
  ];
  const answers = [harness.client.history(), harness.client.history({ before: "n" })];
  for (const page of pages) harness.confirm(page);
  assert.deepEqual(await Promise.all(answers), pages);
  assert.deepEqual(harness.sent, [{ type: "history" }, { type: "history", before: "n" }]);
});
