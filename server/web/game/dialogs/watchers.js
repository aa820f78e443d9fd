/** Who is watching. The host can send them away. */

import { ask, client, hosting } from "../../app/connection.js";
import { openDialog } from "../../ui/dialog.js";
import { icon, iconButton } from "../../ui/icons.js";
import { html } from "../../vendor/lit-html.js";

/** @param {import("../../types.js").Person} person */
const row = ({ player, name }) => html`<li><span class="badge">${icon("eye")}</span><bdi>${name}</bdi>
  ${hosting() ? iconButton("close", `Remove ${name}`, () => ask((client) => client.remove(player))) : ""}</li>`;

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
