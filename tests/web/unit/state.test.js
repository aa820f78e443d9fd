import assert from "node:assert/strict";
import { test } from "node:test";
import { applyPatch, checksum } from "../../../protocol/js/src/index.js";
import { rows, section } from "./docs.js";

test("patches give the manual's results, and leave the old state alone", () => {
  for (const [state, patch, result] of rows("protocol.md", "Patches")) {
    const before = structuredClone(state);
    assert.deepEqual(applyPatch(state, patch), result);
    assert.deepEqual(state, before);
  }
});

test("a patch cannot reach a prototype", () => {
  const patched = applyPatch({}, JSON.parse('{"__proto__": {"cash": 1}}'));
  assert.deepEqual(Object.keys(patched), ["__proto__"]);
  assert.equal(patched.cash, undefined);
  assert.equal({}.cash, undefined);
});

test("checksums are the manual's, in whatever order the keys come", () => {
  for (const [state, sum] of rows("protocol.md", "Checksum")) {
    assert.equal(checksum(state), sum);
    assert.equal(checksum(Object.fromEntries(Object.entries(state).reverse())), sum);
  }
});

test("the worked exchange's patches lead from its first checksum to its last", () => {
  const frames = section("protocol.md", "A worked exchange").match(/^< .*(\n {3}.*)*/gm);
  const messages = frames.map((frame) => JSON.parse(frame.slice(2)));
  const snapshot = messages.find(({ type }) => type === "snapshot");
  assert.equal(checksum(snapshot.state), snapshot.checksum);
  const patches = messages.flatMap(({ patch }) => patch ?? []);
  assert.equal(checksum(patches.reduce(applyPatch, snapshot.state)), messages.at(-1).checksum);
});
