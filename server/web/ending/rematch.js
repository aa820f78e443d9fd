/** Asking for a rematch, and what to do if it has gone ahead or fallen through. */

import { MogulsError } from "../../../protocol/js/src/index.js";
import { ask, busy, client, mySeat, onNewClient } from "../app/connection.js";
import { tableStatus } from "../app/lookup.js";
import { redraw } from "../app/redraw.js";
import { confirmed } from "../ui/dialog.js";
import { html } from "../vendor/lit-html.js";

// A finished table is not told when its rematch starts, so the page has to ask.
const LOOK_EVERY_MS = 15_000;

/** @type {Partial<Record<import("../app/lookup.js").TableStatus, string>>} */
const TOO_LATE = {
  running: "The rematch has started.",
  finished: "The rematch is over.",
  missing: "The rematch was abandoned.",
};

/** @type {{ table: string, status: import("../app/lookup.js").TableStatus } | undefined} */
let known;

const status = () => (known && known.table === client?.table?.rematch ? known.status : "unknown");

async function lookUp() {
  const table = client?.table?.rematch;
  if (!table || !mySeat() || document.hidden || status() === "finished") return;
  if (known?.table !== table) known = { table, status: "unknown" };
  const asked = known;
  const answer = await tableStatus(table);
  if (answer !== "unknown") asked.status = answer;
  redraw();
}

onNewClient((client) =>
  client.on("table", ({ rematch }) => {
    if (rematch === known?.table) return;
    known = undefined;
    lookUp();
  }),
);
setInterval(lookUp, LOOK_EVERY_MS);
document.addEventListener("visibilitychange", lookUp);

/** @param {import("../types.js").Client} client */
async function rematch(client) {
  try {
    await client.rematch(TOO_LATE[status()] ? { anew: true } : {});
  } catch (error) {
    if (!(error instanceof MogulsError) || !["already_started", "no_such_table"].includes(error.code))
      throw error;
    const question = {
      title: "Too late for that one",
      text: error.message,
      verb: "Open another",
      harmless: true,
    };
    confirmed(question).then((yes) => yes && ask((client) => client.rematch({ anew: true })));
  }
}

export function rematchNews() {
  const news = TOO_LATE[status()];
  if (!news) return "";
  const link = html`<a href="#watch=${known?.table}">${status() === "running" ? "Watch it" : "See its results"}</a>`;
  return html`<p class="rematch-news">${news} ${status() === "missing" ? "" : link}</p>`;
}

export function rematchButton() {
  const label = TOO_LATE[status()] ? "New rematch" : client?.table?.rematch ? "Join the rematch" : "Rematch";
  return html`<button class="primary" @click=${() => busy() || ask(rematch)}>${label}</button>`;
}
