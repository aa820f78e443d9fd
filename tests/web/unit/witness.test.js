import assert from "node:assert/strict";
import { test } from "node:test";
import { Harness, outcome, table, WELCOME } from "./harness.js";

const LEFT = { type: "left", reason: "left" };
const seated = (status, entropy) => table(status, { commitment: "c0", seats: [{ player: "p1", entropy }] });
const unseated = (status) => table(status, { commitment: "c0", seats: [{ player: "p2" }] });

/** A client in a lobby that has accepted its share, and the `accepted` of each later `witness` event. */
async function inLobby(t) {
  const harness = await Harness.online(t);
  harness.tell(seated("lobby"), seated("lobby"));
  const [{ entropy }] = harness.sent;
  harness.confirm(seated("lobby", entropy));
  const heard = [];
  harness.client.on("witness", ({ accepted }) => heard.push(accepted));
  return { harness, entropy, heard };
}

test("entropy is given once the commitment is known, and the witness keeps both", async (t) => {
  const { harness, entropy } = await inLobby(t);
  assert.match(entropy, /^[0-9a-f]{32}$/);
  assert.deepEqual(harness.client.witness, { table: "t1", commitment: "c0", entropy, accepted: true });
  assert.equal(harness.sent.length, 1);
});

const LOSSES = {
  "leaving the lobby": (harness) => harness.tell(LEFT),
  "being removed": (harness) => harness.tell({ ...LEFT, reason: "removed" }),
  "a leave whose answer was lost": (harness) => {
    outcome(harness.client.leave());
    harness.hangUp();
    return harness.greet(WELCOME);
  },
  "returning to a game that began without the seat": async (harness) => {
    harness.hangUp();
    await harness.greet(WELCOME);
    harness.confirm(unseated("running"));
  },
  "returning to another table": (harness) => {
    harness.hangUp();
    return harness.greet({ ...WELCOME, table: "t2" }, table("running", { table: "t2" }));
  },
  "a seat that another client has taken anew": (harness) => harness.tell(seated("lobby", "another")),
};

for (const [loss, happen] of Object.entries(LOSSES)) {
  test(`the share is withdrawn after ${loss}`, async (t) => {
    const { harness, entropy, heard } = await inLobby(t);
    await happen(harness);
    assert.deepEqual(heard, [false]);
    assert.deepEqual(harness.client.witness, { table: "t1", commitment: "c0", entropy, accepted: false });
  });
}

test("a player who joins again gives a new share", async (t) => {
  const { harness, entropy: old } = await inLobby(t);
  harness.tell(LEFT, seated("lobby"));
  const { entropy } = harness.sent[1];
  assert.notEqual(entropy, old);
  harness.confirm(seated("lobby", entropy));
  assert.deepEqual(harness.client.witness, { table: "t1", commitment: "c0", entropy, accepted: true });
});

test("a share given before a reload is withdrawn too", async (t) => {
  const harness = await Harness.online(t);
  const heard = [];
  harness.client.on("witness", (witness) => heard.push(witness));
  harness.tell(seated("lobby", "earlier"), LEFT);
  assert.deepEqual(heard, [{ table: "t1", commitment: "c0", entropy: "earlier", accepted: false }]);
});

test("the share of a player who played stays required, whatever the server shows afterwards", async (t) => {
  const { harness, heard } = await inLobby(t);
  harness.hangUp();
  await harness.greet({ ...WELCOME, table: "t1" }, seated("running"));
  harness.tell(LEFT, unseated("finished"));
  assert.deepEqual(heard, []);
  assert.equal(harness.client.witness.accepted, true);
});
