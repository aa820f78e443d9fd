/** Each player's cash, worth and presence. */

import { awayLabel } from "../../app/countdown.js";
import { icon } from "../../ui/icons.js";
import { paint, token } from "../../ui/token.js";
import { money, plural } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { openEstate } from "../dialogs/estate.js";
import { paintOf, squaresOf } from "../holdings.js";
import { fateLabel } from "../narration.js";

/** @import { Scene } from "../../types.js" */

const ROOMY_UP_TO = 5;

/** @type {(name: import("../../ui/icons.js").IconName, look: string, text: string) => unknown} */
const tag = (name, look, text) => html`<span class="tag ${look}">${icon(name)}<span>${text}</span></span>`;

/** @type {(scene: Scene, seat: number) => unknown} */
export function standingTags(scene, seat) {
  const { state, seats } = scene;
  const { out, jam, cards } = state.players[seat];
  const { present, bot, grace_ms } = seats[seat];
  if (out) return html`<span class="tag fate">${fateLabel(scene, seat)}</span>`;
  const lights = plural(cards.length, "Green Light");
  return [
    present || bot || state.result ? "" : tag("away", "bad", awayLabel(grace_ms)),
    jam ? tag("jam", "bad", "Jammed") : "",
    cards.length
      ? html`<span class="tag good" role="img" aria-label=${lights} title=${lights}>${icon("green_light")}<span>${cards.length}</span></span>`
      : "",
  ];
}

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
    @click=${() => openEstate(seat)}>
    ${token(seats, seat)}
    <span class="who"><bdi>${name}</bdi>${seat === me ? html`<small>you</small>` : ""}
      ${bot ? html`<span role="img" aria-label="${bot} bot" title="${bot} bot">${icon("bot")}</span>` : ""}</span>
    ${out ? "" : html`<b class="cash">${money(cash)}</b><span class="worth">Worth ${money(worth)}</span>`}
    <span class="marks">${standingTags(scene, seat)}
      ${gain && !out ? html`<span class="gain ${gain < 0 ? "loss" : ""}">${gain < 0 ? "−" : "+"}${money(Math.abs(gain))}</span>` : ""}
    </span>
    <span class="swatches">${swatches}</span>
  </button></li>`;
}

/** @param {Scene} scene */
export const playersPanel = (scene) => html`<section aria-label="Players"
  class="players ${scene.seats.length > ROOMY_UP_TO ? "many" : ""}">
  <ol>${scene.seats.map((_, seat) => playerRow(scene, seat))}</ol>
</section>`;
