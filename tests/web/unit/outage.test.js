import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, WELCOME } from "./harness.js";

const answer = (status, text) => async () => ({ status, text: async () => text });
const UP = answer(200, "ok\n");
const FAILS = () => Promise.reject(new TypeError("Failed to fetch"));
const HANGS = (_url, { signal }) => new Promise((_, reject) => signal?.addEventListener("abort", reject));

/** A client in a page. The test sets what `site.health` does with a fetch. */
async function inPage(t, health, origin = "https://page.test") {
  globalThis.origin = origin;
  t.after(() => delete globalThis.origin);
  const site = { health, asked: [] };
  t.mock.method(Math, "random", () => 0.999);
  t.mock.method(globalThis, "fetch", (url, options) => {
    site.asked.push(url);
    return site.health(url, options);
  });
  const harness = await Harness.online(t, { url: "wss://home.test/moguls/?key=1" });
  await harness.pass(0);
  return { harness, site };
}

/** Fails every socket for so long, and returns how many there were. */
async function outage(harness, seconds) {
  const before = harness.sockets.length;
  for (let tenths = 0; tenths < seconds * 10; tenths++) {
    if (!harness.socket.closedWith) harness.hangUp();
    await harness.pass(100);
  }
  if (!harness.socket.closedWith) harness.hangUp();
  return harness.sockets.length - before;
}

for (const [story, health] of [
  ["no server", FAILS],
  ["a proxy's 502", answer(502, "Bad Gateway")],
  ["a proxy's own page", answer(200, "<h1>Back soon</h1>")],
]) {
  test(`an outage with ${story} costs few sockets, and its end is soon noticed`, async (t) => {
    const { harness, site } = await inPage(t, UP);
    site.health = health;
    assert.ok((await outage(harness, 300)) <= 6);
    site.health = UP;
    assert.ok((await harness.connecting()) <= 3010);
    assert.deepEqual(new Set(site.asked), new Set(["https://home.test/moguls/healthz"]));
  });
}

for (const [story, first, later] of [
  ["is blocked", FAILS, FAILS],
  ["is not forwarded", answer(404, "Not Found"), answer(502, "Bad Gateway")],
  ["has always hung", HANGS, HANGS],
  ["hangs now", UP, HANGS],
]) {
  test(`if the health check ${story}, sockets are tried at least every five seconds`, async (t) => {
    const { harness, site } = await inPage(t, first);
    site.health = later;
    assert.ok((await outage(harness, 100)) >= 20);
  });
}

test("a health check that has broken for good does not keep the client away", async (t) => {
  const { harness, site } = await inPage(t, UP);
  site.health = FAILS;
  await outage(harness, 10);
  await harness.greet(WELCOME);
  assert.equal(harness.client.status, "online");
});

test("waking during an outage asks by HTTP, and a client closed meanwhile stays closed", async (t) => {
  const { harness, site } = await inPage(t, UP);
  site.health = FAILS;
  await outage(harness, 2);
  const sockets = harness.sockets.length;
  site.health = HANGS;
  harness.client.wake();
  await harness.pass(0);
  harness.client.close();
  await harness.pass(10_000);
  assert.equal(harness.sockets.length, sockets);
});

test("Node fetches nothing", async (t) => {
  const { harness, site } = await inPage(t, UP, null);
  await outage(harness, 20);
  assert.deepEqual(site.asked, []);
});
