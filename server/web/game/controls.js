/** Buttons for moves. Each is enabled by the scene's `moves`, which is the server's `legal`, and nothing else. */

import { act } from "../app/connection.js";
import { money } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";

/** @import { Action, PlainMove, Scene, Square, SquareMove } from "../types.js" */

/**
 * The second half of a double click must not land on whatever move comes next.
 * @param {Action} action
 */
export const onPress = (action) => (/** @type {MouseEvent} */ event) => event.detail > 1 || act(action);

/** @type {(scene: Scene, type: PlainMove, label: string, look?: string) => unknown} */
export const moveButton = (scene, type, label, look = "") =>
  html`<button class=${look} data-move=${type} ?disabled=${!scene.moves[type]} @click=${onPress({ type })}>
    ${label}</button>`;

/** @type {(scene: Scene, type: SquareMove, square: Square, look?: string) => unknown} */
export function squareMoveButton(scene, type, square, look = "") {
  const [verb, sum] = {
    build: ["Build", `−${money(square.building)}`],
    sell: ["Sell", `+${money(square.sale)}`],
    mortgage: ["Mortgage", `+${money(square.mortgage)}`],
    redeem: ["Redeem", `−${money(square.redeem)}`],
  }[type];
  // Not `disabled`, which would throw the keyboard's focus away between one press and the next.
  const enabled = scene.moves[type]?.includes(square.at) ?? false;
  const action = { type, square: square.at };
  // Quick clicks may build or sell again and again, but a mortgage is meant once.
  const press = type === "build" || type === "sell" ? () => act(action) : onPress(action);
  return html`<button class="${look} ${type === "build" ? "primary" : ""}" data-move=${type} aria-disabled=${!enabled}
    @click=${enabled ? press : undefined}>
    ${verb} <span class="sum">${sum}</span><span class="unseen">${square.name}</span></button>`;
}
