/** The two columns in which a deal is put together, for an offer and for a counter alike. */

import { redraw } from "../../app/redraw.js";
import { money } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { reasonList } from "../controls.js";
import { deedName } from "../deed-name.js";
import { whyNotOffer } from "../explanation.js";
import { faceValue, squaresOf } from "../holdings.js";
import { goods, nameOf, subject } from "../narration.js";
import { isEmpty, NOTHING, outcome } from "./deal.js";

/** @import { Deal, Scene, Side, Square } from "../../types.js" */

/**
 * A side as it is being edited. The amounts are kept as typed, or drawing would rewrite them mid-edit.
 * @typedef {{ cash: string, cards: string, squares: number[] }} SideDraft
 */
/** @typedef {{ from: number, to: number, give: SideDraft, take: SideDraft }} Draft */

/** @param {Side} side @returns {SideDraft} */
export const sideDraft = ({ cash, cards, squares } = NOTHING) => ({
  cash: `${cash || ""}`,
  cards: `${cards || ""}`,
  squares,
});

/** @param {Deal} deal @returns {Draft} */
export const draftOf = ({ from, to, give, take }) => ({
  from,
  to,
  give: sideDraft(give),
  take: sideDraft(take),
});

/** A whole number, perhaps written as the page writes sums. Anything else is NaN. @param {string} text */
const amountIn = (text) =>
  /^\s*\$?(\d*|\d{1,3}(,\d{3})+)\s*$/.test(text) ? Number(text.replace(/\D/g, "")) : Number.NaN;

/** @type {(scene: Scene, seat: number, text: string, part: "cash" | "cards") => string} */
function problemWith(scene, seat, text, part) {
  const { cash, cards } = scene.state.players[seat];
  if (Number.isNaN(amountIn(text))) return "Type a whole number.";
  if (amountIn(text) <= (part === "cash" ? cash : cards.length)) return "";
  return `${subject(scene, seat)} ${seat === scene.me ? "have" : "has"} only ${part === "cash" ? money(cash) : cards.length}.`;
}

/** What has gone or cannot be traded since it was chosen is left out. @type {(scene: Scene, seat: number, side: SideDraft) => Side | undefined} */
function readSide(scene, seat, { cash, squares, ...typed }) {
  const cards = scene.state.players[seat].cards.length ? typed.cards : "";
  if (problemWith(scene, seat, cash, "cash") || problemWith(scene, seat, cards, "cards")) return undefined;
  return {
    cash: amountIn(cash),
    squares: squares.filter(
      (square) => scene.state.squares[square]?.owner === seat && !whyNotOffer(scene, { square }),
    ),
    cards: amountIn(cards),
  };
}

/** Nothing while a field has a problem. @type {(scene: Scene, draft: Draft) => Deal | undefined} */
export function readDraft(scene, { from, to, ...sides }) {
  const [give, take] = [readSide(scene, from, sides.give), readSide(scene, to, sides.take)];
  return give && take && { from, to, give, take };
}

/** @type {(scene: Scene, seat: number, side: SideDraft, part: "cash" | "cards") => unknown} */
function amountField(scene, seat, side, part) {
  const { cash, cards } = scene.state.players[seat];
  const problem = problemWith(scene, seat, side[part], part);
  /** @param {Event} event */
  const change = ({ target }) => {
    side[part] = /** @type {HTMLInputElement} */ (target).value;
    redraw();
  };
  const [label, most] = part === "cash" ? ["Cash", money(cash)] : ["Green Lights", cards.length];
  return html`<label class="amount"><span>${label} <small>of ${most}</small></span>
    <input inputmode="numeric" autocomplete="off" maxlength="14" placeholder="0" aria-invalid=${!!problem}
      .value=${side[part]} @input=${change}>
    ${problem ? html`<span class="problem">${problem}</span>` : ""}</label>`;
}

/** @type {(scene: Scene, side: SideDraft, square: Square, blocked: boolean) => unknown} */
function pick(scene, side, square, blocked) {
  const chosen = side.squares.includes(square.at);
  const toggle = () => {
    side.squares = chosen ? side.squares.filter((at) => at !== square.at) : [...side.squares, square.at];
    redraw();
  };
  return html`<label class="pick"><input type="checkbox" .checked=${chosen && !blocked} ?disabled=${blocked}
    @change=${toggle}>${deedName(scene, square)}</label>`;
}

/** @type {(scene: Scene, seat: number, side: SideDraft) => unknown} */
function column(scene, seat, side) {
  const deeds = squaresOf(scene, seat).map((square) => ({
    square,
    reason: whyNotOffer(scene, { square: square.at })?.message,
  }));
  const [free, blocked] = [deeds.filter(({ reason }) => !reason), deeds.filter(({ reason }) => reason)];
  return html`<fieldset class="side">
    <legend>${seat === scene.me ? "You give" : `${nameOf(scene, seat)} gives`}</legend>
    ${amountField(scene, seat, side, "cash")}
    ${scene.state.players[seat].cards.length ? amountField(scene, seat, side, "cards") : ""}
    <div class="picks">
      ${free.map(({ square }) => pick(scene, side, square, false))}
      ${reasonList(blocked.map(({ reason }) => reason))}
      ${blocked.map(({ square }) => pick(scene, side, square, true))}
      ${deeds.length ? "" : html`<p class="empty">No deeds</p>`}
    </div>
    <p class="total">Face value <b>${money(faceValue(scene, readSide(scene, seat, side) ?? NOTHING))}</b></p>
  </fieldset>`;
}

/** The player's own side comes first. @type {(scene: Scene, draft: Draft) => unknown} */
export function columns(scene, { from, to, give, take }) {
  const both = [column(scene, from, give), column(scene, to, take)];
  return html`<div class="sides">${from === scene.me ? both : both.reverse()}</div>`;
}

/** The whole deal in one sentence, since what was chosen may be scrolled out of view. @type {(scene: Scene, deal?: Deal) => unknown} */
export function summary(scene, deal) {
  if (!deal) return html`<p class="summary problem">An amount above has to be corrected.</p>`;
  if (isEmpty(deal)) return html`<p class="summary quiet">Choose what each of you gives.</p>`;
  const [mine, theirs] = deal.from === scene.me ? [deal.give, deal.take] : [deal.take, deal.give];
  return html`<p class="summary">You give <b>${goods(scene, mine)}</b> for <b>${goods(scene, theirs)}</b>.</p>
    ${outcome(scene, deal)}`;
}
