/** The open offer, with both sides in view. */

import { icon } from "../ui/icons.js";
import { money, plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { onPress } from "./controls.js";
import { nameOf, subject } from "./narration.js";
import { deedLink } from "./panels/deeds.js";

/** @import { OfferMove, Scene, Side, State } from "../types.js" */

/** @type {(scene: Scene, heading: string, side: Side) => unknown} */
const sideOf = (scene, heading, { cash, squares, cards }) => html`<div>
  <h3>${heading}</h3>
  <ul>
    ${cash ? html`<li class="cash">${money(cash)}</li>` : ""}
    ${squares.map((at) => html`<li>${deedLink(scene, scene.board.squares[at])}</li>`)}
    ${cards ? html`<li>${icon("green_light")}${plural(cards, "Green Light")}</li>` : ""}
    ${cash || cards || squares.length ? "" : html`<li class="quiet">Nothing</li>`}
  </ul>
</div>`;

/** @type {(scene: Scene, offer: NonNullable<State["offer"]>) => import("./dock.js").Prompt} */
export function offerPrompt(scene, { id, from, to, give, take }) {
  const { me } = scene;
  const gives = (/** @type {number} */ seat) => (seat === me ? "You give" : `${nameOf(scene, seat)} gives`);
  /** @type {(type: OfferMove, label: string, look?: string) => unknown} */
  const answer = (type, label, look = "") =>
    html`<button class=${look} data-move=${type} ?disabled=${!scene.moves[type]} @click=${onPress({ type, offer: id })}>${label}</button>`;
  const [mine, theirs] = [sideOf(scene, gives(to), take), sideOf(scene, gives(from), give)];
  const sides = to === me ? [mine, icon("trade"), theirs] : [theirs, icon("trade"), mine];
  const answers = to === me && html`${answer("accept", "Accept", "primary")}${answer("decline", "Decline")}`;
  return {
    seat: to,
    title: `${subject(scene, from)} ${from === me ? "offer" : "offers"} ${nameOf(scene, to)} a trade`,
    body: html`<div class="offer">${sides}</div>`,
    buttons: from === me ? answer("withdraw", "Withdraw the offer") : answers,
  };
}
