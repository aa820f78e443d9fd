/** Lists of deeds, with the moves that each allows. */

import { html } from "../../vendor/lit-html.js";
import { squareMoveButton } from "../controls.js";
import { deedName } from "../deed-name.js";
import { openDeed } from "../dialogs/deed.js";
import { reasonNamingMove, whyNot } from "../explanation.js";
import { condition, districtOf, squaresOf } from "../holdings.js";

/** @import { Scene, Square, SquareMove } from "../../types.js" */
/** @typedef {"spend" | "raise"} Column */

/** These would fill most of a list. The deed itself still tells them. */
const NOT_BUILDABLE = ["not_a_street", "district_incomplete"];

/** @type {(scene: Scene, square: Square, note?: string) => unknown} */
export const deedLink = (scene, square, note) =>
  html`<button class="deed-link" data-means=${square.at} @click=${() => openDeed(square.at)}>${deedName(scene, square, note)}</button>`;

/** It has to fit one line beside the buttons. @type {(scene: Scene, square: Square) => string} */
const shortNote = (scene, square) =>
  condition(scene, square) || (districtOf(scene.board, square)?.name ?? "");

/** @type {(scene: Scene, square: Square, column: Column) => SquareMove} */
function moveIn({ state }, { at }, column) {
  const { mortgaged, buildings } = state.squares[at];
  if (column === "spend") return mortgaged ? "redeem" : "build";
  return buildings ? "sell" : "mortgage";
}

/** Every row keeps a line for it, so that no move shifts a button. @type {(scene: Scene, square: Square) => unknown} */
function reasonLine(scene, square) {
  const blocked = whyNot(scene, moveIn(scene, square, "spend"), square.at);
  if (!blocked || NOT_BUILDABLE.includes(blocked.code)) return html`<p class="reason"></p>`;
  // The other reasons name their move. This one would seem to be about the Mortgage button.
  const reason = blocked.code === "not_enough_cash" ? reasonNamingMove(blocked) : blocked.message;
  return html`<p class="reason">${reason}</p>`;
}

/**
 * A row's buttons keep their places whether or not they are allowed, so that the keyboard's focus stays put,
 * and a second click on Build never finds Sell there.
 * @type {(scene: Scene, squares: Square[], columns: Column[], withReasons?: boolean) => unknown}
 */
export const deedList = (scene, squares, columns, withReasons) => html`<ul class="deed-list">
  ${squares.map(
    (square) => html`<li>${deedLink(scene, square, shortNote(scene, square))}
      ${columns.map((column) => squareMoveButton(scene, moveIn(scene, square, column), square, "small"))}
      ${withReasons ? reasonLine(scene, square) : ""}</li>`,
  )}
</ul>`;

/** @type {(scene: Scene, seat: number | undefined, columns: Column[], withReasons?: boolean) => unknown} */
export function estateList(scene, seat, columns, withReasons) {
  const squares = squaresOf(scene, seat);
  return squares.length
    ? deedList(scene, squares, columns, withReasons)
    : html`<p class="empty">No deeds</p>`;
}

/** @param {Scene} scene */
export const deedsPanel = (scene) => html`<section class="card panel deeds" aria-labelledby="deeds-title">
  <h2 id="deeds-title">Your deeds</h2>${estateList(scene, scene.me, ["spend"])}
</section>`;
