/** The tags that say how a player stands: out, away, jammed, or holding Green Lights. */

import { awayLabel } from "../app/countdown.js";
import { icon } from "../ui/icons.js";
import { plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { fateLabel } from "./narration.js";

/** @import { Scene } from "../types.js" */

/** @type {(name: import("../ui/icons.js").IconName, look: string, text: string) => unknown} */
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
