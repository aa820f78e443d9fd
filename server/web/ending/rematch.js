/** Asking for a rematch, and what to do if it has gone ahead or fallen through. */

import { MogulsError } from "../../../protocol/js/src/index.js";
import { ask, busy, client } from "../app/connection.js";
import { confirmed } from "../ui/dialog.js";
import { html } from "../vendor/lit-html.js";

/** @param {import("../types.js").Client} client */
async function rematch(client) {
  try {
    await client.rematch();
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

export const rematchButton = () => html`<button class="primary" @click=${() => busy() || ask(rematch)}>
  ${client?.table?.rematch ? "Join the rematch" : "Rematch"}</button>`;
