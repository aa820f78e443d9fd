/** Who is watching, and the host's way to send someone away. */

import { ask, client, hosting } from "../../app/connection.js";
import { confirmed, openDialog } from "../../ui/dialog.js";
import { icon, iconButton } from "../../ui/icons.js";
import { isolated } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";

/** @import { Person } from "../../types.js" */

/** @param {string} player */
export const remove = (player) => ask((client) => client.remove(player));

/** @param {Person} person */
export async function removePerson({ player, name }) {
  const question = {
    title: `Remove ${isolated(name)}?`,
    text: "They cannot come back to this table.",
    verb: "Remove",
  };
  if (await confirmed(question, hosting)) remove(player);
}

/** @param {Person} person */
const row = ({ player, name }) => html`<li><span class="badge">${icon("eye")}</span><bdi>${name}</bdi>
  ${hosting() ? iconButton("close", `Remove ${name}`, () => removePerson({ player, name })) : ""}</li>`;

/** @type {import("../../ui/dialog.js").View} */
function watchersView() {
  const { watchers = [], spectators = 0 } = client?.table ?? {};
  if (!watchers.length) return undefined;
  const more = spectators - watchers.length;
  const body = html`<ul class="seats">${watchers.map(row)}</ul>
    ${more ? html`<p class="quiet">And ${more} who came earlier.</p>` : ""}`;
  return { kind: "watchers", title: "Watching", body };
}

export function watcherButton() {
  const count = client?.table?.spectators;
  return count
    ? html`<button class="plain" @click=${() => openDialog(watchersView)}>${count} watching</button>`
    : "";
}
