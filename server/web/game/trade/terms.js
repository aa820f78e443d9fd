/** Both sides of a deal in full, with what has changed, and whether the player has had all of it in view. */

import { afterDrawing, redraw } from "../../app/redraw.js";
import { dialogOpen } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { money, plural } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { condition, faceValue } from "../holdings.js";
import { nameOf } from "../narration.js";
import { deedLink } from "../panels/deeds.js";
import { outcome } from "./deal.js";

/** @import { Deal, Scene, Side } from "../../types.js" */

/** With more deeds than this on one side, they are set close together. */
const ROOMY_UP_TO = 3;

/** Which ends of the terms on screen have been in view. */
let seen = { name: "", top: false, bottom: false };

/** @param {string} name As given to `termsView`. */
export const seenWhole = (name) => seen.name === name && seen.top && seen.bottom;

function noteWhatIsSeen() {
  const terms = /** @type {HTMLElement | null} */ (document.querySelector(".offer"));
  const name = terms?.dataset.name ?? "";
  if (name !== seen.name) seen = { name, top: false, bottom: false };
  if (!terms || dialogOpen() || seenWhole(name)) return;
  const { top, bottom } = terms.getBoundingClientRect();
  seen.top ||= top >= -1 && top < innerHeight;
  seen.bottom ||= bottom > 0 && bottom <= innerHeight + 1;
  if (seenWhole(name)) redraw();
}

afterDrawing(noteWhatIsSeen);
document.addEventListener("scroll", noteWhatIsSeen);

/** @type {(content: unknown) => unknown} */
const added = (content) => html`<ins><span class="unseen">New: </span>${content}</ins>`;
/** @type {(content: unknown) => unknown} */
const dropped = (content) => html`<del><span class="unseen">No longer: </span>${content}</del>`;

/** @type {(now: number, before: number, words: (amount: number) => string) => unknown} */
const amount = (now, before, words) =>
  now === before ? words(now) : [before ? dropped(words(before)) : "", now ? added(words(now)) : ""];

/** @type {(scene: Scene, seat: number, side: Side, before: Side, compact: boolean) => unknown} */
function sideView(scene, seat, side, before, compact) {
  const { cash, squares, cards } = side;
  const deeds = [...new Set([...squares, ...before.squares])].map((at) => {
    const square = scene.board.squares[at];
    const link = deedLink(scene, square, compact ? condition(scene, square) : undefined);
    if (!squares.includes(at)) return dropped(link);
    return before.squares.includes(at) ? link : added(link);
  });
  const lights = amount(cards, before.cards, (count) => plural(count, "Green Light"));
  return html`<div>
    <h3>${seat === scene.me ? "You give" : `${nameOf(scene, seat)} gives`}</h3>
    <ul>
      ${cash || before.cash ? html`<li class="cash">${amount(cash, before.cash, money)}</li>` : ""}
      ${deeds.map((deed) => html`<li>${deed}</li>`)}
      ${cards || before.cards ? html`<li>${icon("green_light")}${lights}</li>` : ""}
      ${cash || cards || squares.length ? "" : html`<li class="quiet">Nothing</li>`}
    </ul>
    ${squares.length ? html`<p class="quiet">Face value ${money(faceValue(scene, side))}</p>` : ""}
  </div>`;
}

/**
 * @param {Scene} scene
 * @param {string} name Tells these terms from any others.
 * @param {Deal} deal
 * @param {Pick<Deal, "give" | "take">} before What to mark the changes from.
 */
export function termsView(scene, name, deal, before = deal) {
  const { from, to, give, take } = deal;
  const compact = [give, take, before.give, before.take].some(({ squares }) => squares.length > ROOMY_UP_TO);
  const sides = [
    sideView(scene, from, give, before.give, compact),
    icon("trade"),
    sideView(scene, to, take, before.take, compact),
  ];
  return html`<div class="offer ${compact ? "compact" : ""}" data-name=${name}>${to === scene.me ? sides.reverse() : sides}</div>
    ${outcome(scene, deal)}`;
}
