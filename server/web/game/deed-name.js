/** A deed in a list: its colour, its name and its condition. */

import { icon } from "../ui/icons.js";
import { html } from "../vendor/lit-html.js";
import { condition, districtOf, paintOf } from "./holdings.js";

/** @import { Scene, Square } from "../types.js" */

/** @type {(scene: Scene, square: Square) => string} */
const details = (scene, square) =>
  [districtOf(scene.board, square)?.name, condition(scene, square)].filter(Boolean).join(" · ");

/** @type {(scene: Scene, square: Square, note?: string) => unknown} */
export const deedName = (scene, square, note = details(scene, square)) =>
  html`<i class="swatch ${square.kind}" .style=${paintOf(scene.board, square)}
    >${square.kind === "street" ? "" : icon(square.kind)}</i>
    <span>${square.name} <small>${note}</small></span>`;
