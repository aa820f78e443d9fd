/** Each player's cash, worth and presence. */

import { icon } from "../../ui/icons.js";
import { paint, token } from "../../ui/token.js";
import { money, signed } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { openEstate } from "../dialogs/estate.js";
import { paintOf, squaresOf } from "../holdings.js";
import { standingTags } from "../standing.js";

/** @import { Scene } from "../../types.js" */

const ROOMY_UP_TO = 5;
const ONE_ROW_UP_TO = 4;

/** A phone has room for two rows. @param {number} players */
const phoneColumns = (players) => (players > ONE_ROW_UP_TO ? Math.ceil(players / 2) : players);

/** @type {(scene: Scene, seat: number) => unknown} */
function playerRow(scene, seat) {
  const { state, seats, me, board } = scene;
  const { cash, worth, out } = state.players[seat];
  const { name, bot, colour } = seats[seat];
  const onTurn = state.turn === seat && !state.result;
  const gain = scene.gains?.[seat];
  const swatches = squaresOf(scene, seat).map(
    (square) =>
      html`<i class=${state.squares[square.at].mortgaged ? "hollow" : ""} .style=${paintOf(board, square)}></i>`,
  );
  return html`<li><button class="player ${out ? "out" : ""} ${seat === me ? "me" : ""}" aria-current=${onTurn} .style=${paint(colour)}
    data-means=${seat} @click=${() => openEstate(seat)}>
    ${token(seats, seat)}
    <span class="who"><bdi>${name}</bdi>${seat === me ? html`<small>you</small>` : ""}
      ${bot ? html`<span role="img" aria-label="${bot} bot" title="${bot} bot">${icon("bot")}</span>` : ""}</span>
    ${out ? "" : html`<b class="cash">${money(cash)}</b><span class="worth">Worth ${money(worth)}</span>`}
    <span class="marks">${standingTags(scene, seat)}
      ${gain && !out ? html`<span class="gain ${gain < 0 ? "loss" : ""}">${signed(gain)}</span>` : ""}
    </span>
    <span class="swatches">${swatches}</span>
  </button></li>`;
}

/** @param {Scene} scene */
export const playersPanel = (scene) => html`<section aria-label="Players"
  class="players ${scene.seats.length > ROOMY_UP_TO ? "many" : ""} ${phoneColumns(scene.seats.length) > ONE_ROW_UP_TO ? "crowded" : ""}"
  .style=${`--phone-columns: ${phoneColumns(scene.seats.length)}`}>
  <ol>${scene.seats.map((_, seat) => playerRow(scene, seat))}</ol>
</section>`;
