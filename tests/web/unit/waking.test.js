import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, table, update, WELCOME } from "./harness.js";

const PONG = { type: "pong" };

async function run(harness, ms) {
  for (let passed = 0; passed < ms; passed += 100) await harness.pass(100);
}

/** Whether waking leads to a new socket within two seconds. */
async function replaces(harness, meanwhile = () => {}) {
  const { socket } = harness;
  harness.client.wake();
  await run(harness, 1000);
  meanwhile();
  await run(harness, 900);
  return harness.socket !== socket;
}

async function failOften(harness) {
  for (let failures = 0; failures < 6; failures++) {
    harness.hangUp();
    await harness.connecting();
  }
}

for (const [story, before, meanwhile] of [
  ["that is open"],
  ["with a ping outstanding", (harness) => harness.pass(10_000)],
  ["that is still connecting", failOften],
  ["that closes only now", failOften, (harness) => harness.hangUp()],
  ["that hands over an old message", undefined, (harness) => harness.tell(update(1))],
  ["that is woken again", undefined, (harness) => harness.client.wake()],
]) {
  test(`waking replaces a dead socket ${story}`, async (t) => {
    const harness = await Harness.playing(t);
    await before?.(harness);
    assert.ok(await replaces(harness, () => meanwhile?.(harness)));
    assert.equal(harness.sockets.at(-2).closedWith, 4001);
  });
}

test("waking gives up no socket at a table with no grace", async (t) => {
  const harness = await Harness.playing(t);
  harness.tell(table("running", { settings: { grace_seconds: 0 } }));
  assert.ok(!(await replaces(harness)));
});

for (const answer of [PONG, { type: "error", code: "rate_limited" }]) {
  test(`waking keeps a socket that answers with ${answer.type}`, async (t) => {
    const harness = await Harness.playing(t);
    assert.ok(!(await replaces(harness, () => harness.tell(answer))));
  });
}

test("a slow line soon stops being given up, until it has been quick again", async (t) => {
  const harness = await Harness.online(t);
  const lost = [];
  while (lost.length < 5) {
    lost.push(await replaces(harness));
    if (lost.at(-1)) await harness.accept();
    await run(harness, 3000);
    if (lost.at(-1)) harness.confirm(WELCOME);
    harness.tell(PONG);
  }
  assert.deepEqual(lost, [true, true, false, false, false]);
  harness.client.wake();
  harness.tell(PONG);
  assert.ok(await replaces(harness));
});

test("a quick line is checked as fast every time", async (t) => {
  const harness = await Harness.online(t);
  for (let sleeps = 0; sleeps < 5; sleeps++) {
    assert.ok(await replaces(harness));
    await harness.greet(WELCOME);
  }
});
