/** A table before its game: who is here, the link, the settings and the chat. */

import { ask, client, mySeat, onNewClient } from "../app/connection.js";
import { linkTo } from "../app/route.js";
import { chatPanel } from "../game/panels/chat.js";
import { announce } from "../ui/announcer.js";
import { icon, iconButton } from "../ui/icons.js";
import { copyLink, linkField } from "../ui/share.js";
import { capitalised, plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { poster } from "./hero.js";
import { settingsCard } from "./settings.js";

/** @import { SeatInfo, Table } from "../types.js" */

const LEVELS = /** @type {const} */ (["easy", "normal", "hard"]);

/** @type {number | undefined} When a quick match begins. */
let startsAt;

onNewClient((client) => {
  let seated = 0;
  client.on("table", ({ status, seats, starts_in_ms }) => {
    startsAt = starts_in_ms === undefined ? undefined : Date.now() + starts_in_ms;
    if (status === "lobby" && seats.length !== seated)
      announce(`${plural(seats.length, "player")} at the table.`);
    seated = seats.length;
  });
});

/** @type {(seat: SeatInfo, table: Table, hosting: boolean) => unknown} */
function seatRow({ player, name, bot, present }, table, hosting) {
  const mine = player === client?.me?.player;
  const tags = [
    mine && "You",
    player === table.host && "Host",
    bot && `${capitalised(bot)} bot`,
    !present && "Away",
  ];
  return html`<li>
    <span class="badge ${bot ? "bot" : ""}">${icon(bot ? "bot" : "person")}</span><bdi>${name}</bdi>
    ${tags.filter(Boolean).map((tag) => html`<span class="tag">${tag}</span>`)}
    ${hosting && !mine ? iconButton("close", `Remove ${name}`, () => ask((client) => client.remove(player))) : ""}
  </li>`;
}

/** @param {boolean} full */
const botButtons = (full) => html`<div class="add-bots">
  <span>Add a bot</span>
  ${LEVELS.map(
    (level) => html`<button class="small" aria-label="Add ${level} bot" ?disabled=${full}
      @click=${() => ask((client) => client.addBot(level))}>${icon("plus")}${capitalised(level)}</button>`,
  )}
</div>`;

/** @type {(table: Table, hosting: boolean) => unknown} */
function nextStep(table, hosting) {
  if (!mySeat() && table.seats.length < table.settings.max_players) {
    const sit = () => ask((client) => client.leave().then(() => client.join(table.table)));
    return html`<button class="primary large" @click=${sit}>Take a seat</button>`;
  }
  if (startsAt !== undefined) {
    const seconds = Math.max(0, Math.ceil((startsAt - Date.now()) / 1000));
    return html`<p class="pending"><span class="spinner"></span>Starting in ${seconds} s. Bots take any empty seats.</p>`;
  }
  if (!hosting)
    return html`<p class="pending"><span class="spinner"></span>Waiting for the host to start</p>`;
  const alone = table.seats.length < 2;
  return html`<button class="primary large" ?disabled=${alone}
      @click=${() => ask((client) => client.start())}>Start the game</button>
    ${alone ? html`<p class="quiet">It takes two: invite a friend or add a bot.</p>` : ""}`;
}

/** @param {Table} table */
export function lobbyScreen(table) {
  const hosting = table.host === client?.me?.player;
  const host = table.seats.find(({ player }) => player === table.host);
  const title = hosting ? "Your table" : host ? html`<bdi>${host.name}</bdi>’s table` : "Quick match";
  const link = linkTo(table.table);
  return html`<div class="lobby">
    ${poster(html`<h1>${startsAt ? "Quick match" : title}</h1>`)}
    <section class="card seats" aria-labelledby="seats-title">
      <h2 id="seats-title">Players <small>${table.seats.length} of ${table.settings.max_players}${
        table.spectators ? `, ${table.spectators} watching` : ""
      }</small></h2>
      <ul>${table.seats.map((seat) => seatRow(seat, table, hosting))}</ul>
      ${mySeat() ? botButtons(table.seats.length >= table.settings.max_players) : ""}
      <div class="next-step">${nextStep(table, hosting)}</div>
    </section>
    <section class="card invite" aria-labelledby="invite-title">
      <h2 id="invite-title">Invite friends</h2>
      <div class="joined">${linkField(link)}<button @click=${() => copyLink(link)}>${icon("link")}Copy</button></div>
    </section>
    ${settingsCard(table.settings, hosting)} ${chatPanel()}
  </div>`;
}
