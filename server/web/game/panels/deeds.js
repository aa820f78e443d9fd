/** Lists of deeds, with the moves that each allows. */

import { html } from "../../vendor/lit-html.js";
import { allowed, SQUARE_MOVES, squareMoveButton } from "../controls.js";
import { openDeed } from "../dialogs/deed.js";
import { condition, paintOf, squaresOf } from "../holdings.js";

/** @import { Scene, Square, SquareMove } from "../../types.js" */

/** @type {(scene: Scene, square: Square) => unknown} */
export const deedName = (scene, square) => html`<i class="swatch" .style=${paintOf(scene.board, square)}></i>
  <span>${square.name} <small>${condition(scene, square)}</small></span>`;

/** @type {(scene: Scene, square: Square) => unknown} */
export const deedLink = (scene, square) =>
  html`<button class="deed-link" @click=${() => openDeed(square.at)}>${deedName(scene, square)}</button>`;

/** @type {(scene: Scene, squares: Square[], moves: readonly SquareMove[]) => unknown} */
export const deedList = (scene, squares, moves) => html`<ul class="deed-list">
  ${squares.map(
    (square) => html`<li>${deedLink(scene, square)}
      ${moves.map((type) => (allowed(scene, type, square) ? squareMoveButton(scene, type, square, "small") : ""))}
    </li>`,
  )}
</ul>`;

/** @type {(scene: Scene, seat?: number, moves?: readonly SquareMove[]) => unknown} */
export function estateList(scene, seat, moves = SQUARE_MOVES) {
  const squares = squaresOf(scene, seat);
  return squares.length ? deedList(scene, squares, moves) : html`<p class="empty">No deeds yet.</p>`;
}

/** @param {Scene} scene */
export const deedsPanel = (scene) => html`<section class="card panel deeds" aria-labelledby="deeds-title">
  <h2 id="deeds-title">Your deeds</h2>${estateList(scene, scene.me, ["build", "redeem"])}
</section>`;
