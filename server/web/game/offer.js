/** The open offer, with both sides in view. */

import { icon } from "../ui/icons.js";
import { token } from "../ui/token.js";
import { listed, money, plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { onPress } from "./controls.js";
import { faceValue, groupName, groupOf } from "./holdings.js";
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
  ${squares.length ? html`<p class="quiet">Face value ${money(faceValue(scene, { cash, squares, cards }))}</p>` : ""}
</div>`;

/**
 * The districts that a deal would make whole, which is what most deals are about.
 * @type {(scene: Scene, deal: { from: number, to: number, give: Side, take: Side }) => unknown}
 */
export function outcome(scene, { from, to, give, take }) {
  const { board, state } = scene;
  const ownerAfter = (/** @type {number} */ at) =>
    give.squares.includes(at) ? to : take.squares.includes(at) ? from : state.squares[at]?.owner;
  /** @type {(seat: number, gained: number[]) => unknown} */
  const completed = (seat, gained) => {
    const districts = gained
      .map((at) => board.squares[at])
      .filter((square) => square.kind === "street")
      .filter((street) => groupOf(board, street).every(({ at }) => ownerAfter(at) === seat))
      .map((street) => groupName(board, street) ?? street.name);
    if (!districts.length) return "";
    return html`<p class="outcome">${token(scene.seats, seat)}
      <span>${subject(scene, seat)} would own all of <b>${listed([...new Set(districts)])}</b>.</span></p>`;
  };
  return [completed(to, give.squares), completed(from, take.squares)];
}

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
    seat: from,
    awaited: to,
    title: `${subject(scene, from)} ${from === me ? "offer" : "offers"} ${nameOf(scene, to)} a trade`,
    body: html`<div class="offer">${sides}</div>${outcome(scene, { from, to, give, take })}`,
    buttons: from === me ? answer("withdraw", "Withdraw the offer") : answers,
  };
}
