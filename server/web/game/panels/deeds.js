/** Lists of deeds, with the moves that each allows. */

import { icon } from "../../ui/icons.js";
import { html } from "../../vendor/lit-html.js";
import { squareMoveButton } from "../controls.js";
import { openDeed } from "../dialogs/deed.js";
import { condition, districtOf, paintOf, squaresOf } from "../holdings.js";

/** @import { Scene, Square, SquareMove } from "../../types.js" */
/** @typedef {"spend" | "raise"} Column */

/** @type {(scene: Scene, square: Square) => string} */
const details = (scene, square) =>
  [districtOf(scene.board, square)?.name, condition(scene, square)].filter(Boolean).join(" · ");

/** @type {(scene: Scene, square: Square) => unknown} */
export const deedName = (
  scene,
  square,
) => html`<i class="swatch ${square.kind}" .style=${paintOf(scene.board, square)}
  >${square.kind === "street" ? "" : icon(square.kind)}</i>
  <span>${square.name} <small>${details(scene, square)}</small></span>`;

/** @type {(scene: Scene, square: Square) => unknown} */
export const deedLink = (scene, square) =>
  html`<button class="deed-link" @click=${() => openDeed(square.at)}>${deedName(scene, square)}</button>`;

/**
 * A row's buttons keep their places whether or not they are allowed, so that the keyboard's focus stays put,
 * and a second click on Build never finds Sell there.
 * @type {(scene: Scene, square: Square, column: Column) => unknown}
 */
function columnButton(scene, square, column) {
  const { mortgaged, buildings } = scene.state.squares[square.at];
  /** @type {Record<Column, SquareMove>} */
  const moves = { spend: mortgaged ? "redeem" : "build", raise: buildings ? "sell" : "mortgage" };
  return squareMoveButton(scene, moves[column], square, "small");
}

/** @type {(scene: Scene, squares: Square[], columns: Column[]) => unknown} */
export const deedList = (scene, squares, columns) => html`<ul class="deed-list">
  ${squares.map(
    (square) =>
      html`<li>${deedLink(scene, square)}${columns.map((column) => columnButton(scene, square, column))}</li>`,
  )}
</ul>`;

/** @type {(scene: Scene, seat: number | undefined, columns: Column[]) => unknown} */
export function estateList(scene, seat, columns) {
  const squares = squaresOf(scene, seat);
  return squares.length ? deedList(scene, squares, columns) : html`<p class="empty">No deeds</p>`;
}

/** @param {Scene} scene */
export const deedsPanel = (scene) => html`<section class="card panel deeds" aria-labelledby="deeds-title">
  <h2 id="deeds-title">Your deeds</h2>${estateList(scene, scene.me, ["spend"])}
</section>`;
