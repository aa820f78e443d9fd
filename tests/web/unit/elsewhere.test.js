import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, outcome, snapshot, table, WELCOME } from "./harness.js";

const lobby = (id) => table("lobby", { table: id, host: "p1", settings: { jackpot: false } });
const returnTo = (harness, at, ...rest) => harness.greet({ ...WELCOME, table: at.table }, at, ...rest);

async function inLobby(t) {
  const harness = new Harness(t);
  await returnTo(harness, lobby("t1"));
  return harness;
}

const REQUESTS = {
  leave: [],
  start: [],
  remove: ["p2"],
  configure: [{ jackpot: true }],
  addBot: [],
  say: ["Hi"],
};

for (const [name, args] of Object.entries(REQUESTS)) {
  for (const when of ["before", "during"]) {
    test(`${name}, asked ${when} an outage, is not applied to another table`, async (t) => {
      const harness = await inLobby(t);
      if (when === "during") harness.hangUp();
      const request = outcome(harness.client[name](...args));
      if (when === "before") harness.hangUp();
      await returnTo(harness, lobby("t2"));
      assert.equal(await request(), "stale");
      assert.deepEqual(harness.sent, []);
    });
  }
}

test("a rematch is not asked of another table", async (t) => {
  const harness = await Harness.playing(t);
  harness.hangUp();
  const request = outcome(harness.client.rematch());
  await returnTo(harness, table("finished", { table: "t2" }));
  assert.equal(await request(), "stale");
});

for (const [status, result, sent] of [
  ["running", "stale", []],
  ["finished", "waiting", [{ type: "leave" }]],
]) {
  test(`leaving a lobby is ${result} if the game is ${status} on our return`, async (t) => {
    const harness = await inLobby(t);
    const left = outcome(harness.client.leave());
    harness.hangUp();
    await returnTo(harness, table(status), snapshot());
    assert.equal(await left(), result);
    assert.deepEqual(harness.sent, sent);
  });
}

test("a request behind a join is meant for that table, and only if the join succeeds", async (t) => {
  const harness = await Harness.online(t);
  harness.hangUp();
  outcome(harness.client.join("t1"));
  outcome(harness.client.start());
  await harness.greet(WELCOME);
  harness.confirm(lobby("t1"));
  assert.deepEqual(harness.sent.at(-1), { type: "start" });
  harness.confirm();

  harness.hangUp();
  outcome(harness.client.join("t3"));
  const started = outcome(harness.client.start());
  await returnTo(harness, lobby("t2"));
  harness.refuse("at_a_table");
  assert.equal(await started(), "stale");
});

test("a request made before the first connection goes to the token's table", async (t) => {
  const harness = new Harness(t, { token: "k1" });
  outcome(harness.client.leave());
  await harness.seat();
  assert.deepEqual(harness.sent, [{ type: "leave" }]);
});
