import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { verifyDice } from "../../../protocol/js/src/index.js";
import { sha256 } from "../../../protocol/js/src/sha256.js";
import { section } from "./docs.js";

const VECTORS = JSON.parse(section("fairness.md", "Test vectors").match(/```json([^`]*)```/)[1]);

const evidence = ({ secret, entropy, commitment, seats, headline, block_party, dice }) => ({
  record: { players: seats.map(String), seed: { secret, entropy } },
  board: { headline: headline.split(" "), block_party: block_party.split(" ") },
  rolls: dice,
  commitment,
});

test("SHA-256 agrees with Node's at every length of padding", () => {
  for (let length = 0; length < 200; length++) {
    const bytes = Uint8Array.from({ length }, (_, index) => index * 37 + length);
    assert.deepEqual(Buffer.from(sha256(bytes)), createHash("sha256").update(bytes).digest());
  }
});

test("the manual's vectors are fair", () => {
  assert.ok(VECTORS.length > 1);
  for (const vector of VECTORS)
    assert.deepEqual(verifyDice(evidence(vector)), { fair: true, committed: true });
});

test("a changed roll is named", () => {
  const rolls = VECTORS[0].dice.with(3, VECTORS[0].dice[3].toReversed());
  assert.deepEqual(verifyDice({ ...evidence(VECTORS[0]), rolls }), {
    fair: false,
    committed: true,
    wrongRoll: 3,
  });
});

test("a secret that was not committed to is unfair, even if it gives the dice", () => {
  const verdict = verifyDice({ ...evidence(VECTORS[0]), commitment: "00".repeat(32) });
  assert.deepEqual(verdict, { fair: false, committed: false });
});

test("a player's entropy must be in the seed", () => {
  const check = (entropy) => verifyDice({ ...evidence(VECTORS[1]), entropy });
  assert.deepEqual(check("zebra"), { fair: true, committed: true, included: true });
  assert.deepEqual(check("okapi"), { fair: false, committed: true, included: false });
});

test("a record without a seed is unfair", () => {
  assert.equal(verifyDice({ ...evidence(VECTORS[0]), record: { players: ["A", "B"] } }).fair, false);
});
