/** Choosing whose chat to hide. */

import { client } from "../../app/connection.js";
import { isMuted, setMuted } from "../../app/muting.js";
import { openDialog } from "../../ui/dialog.js";
import { html } from "../../vendor/lit-html.js";

/** @import { Person } from "../../types.js" */

/** The other people at the table, and those who spoke here and left. @param {Person[]} speakers */
function people(speakers) {
  const seated = client?.table?.seats.filter(({ bot }) => !bot) ?? [];
  const byId = new Map([...seated, ...speakers].map((person) => [person.player, person]));
  return [...byId.values()].filter(({ player }) => player !== client?.me?.player);
}

/** @param {Person} person */
const row = ({ player, name }) => html`<label class="pick"><input type="checkbox" .checked=${isMuted(player)}
  @change=${() => setMuted(player, !isMuted(player))}><bdi>${name}</bdi></label>`;

/** @param {Person[]} speakers */
const mutingView = (speakers) => ({
  kind: "muting",
  title: "Mute players",
  body: html`<p class="quiet">This browser hides what a muted player says, at every table. They are not told.</p>
    <div class="picks">${people(speakers).map(row)}</div>`,
});

/** @param {Person[]} speakers */
export function muteButton(speakers) {
  const others = people(speakers);
  const count = others.filter(({ player }) => isMuted(player)).length;
  if (!others.length) return "";
  return html`<button class="plain mute" @click=${() => openDialog(() => mutingView(speakers))}
    >${count ? `${count} muted` : "Mute a player"}</button>`;
}
