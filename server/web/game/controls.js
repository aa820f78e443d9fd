/** Buttons for moves. Each is enabled by the scene's `moves`, which is the server's `legal`, and nothing else. */

import { act, client } from "../app/connection.js";
import { money } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";

/** @import { PlainMove, Scene, Square, SquareMove } from "../types.js" */

/**
 * The same words mean another move once anything has happened, as Roll does after a double.
 * @type {(scene: Scene, type: PlainMove, label: string, look?: string) => unknown}
 */
export const moveButton = (scene, type, label, look = "") =>
  html`<button class=${look} data-move=${type} data-means="${type} ${client?.game?.seq}"
    ?disabled=${!scene.moves[type]} @click=${() => act({ type })}>${label}</button>`;

/** Why the buttons beside it are grey. @param {(string | undefined)[]} reasons */
export const reasonList = (reasons) =>
  [...new Set(reasons)].map((reason) => (reason ? html`<p class="reason">${reason}</p>` : ""));

/** Each building is a move of its own, so a double tap builds or sells one. @type {(scene: Scene, type: SquareMove, square: Square, look?: string) => unknown} */
export function squareMoveButton(scene, type, square, look = "") {
  const [verb, sum] = {
    build: ["Build", `−${money(square.building)}`],
    sell: ["Sell", `+${money(square.sale)}`],
    mortgage: ["Mortgage", `+${money(square.mortgage)}`],
    redeem: ["Redeem", `−${money(square.redeem)}`],
  }[type];
  // Not `disabled`, which would throw the keyboard's focus away between one press and the next.
  const enabled = scene.moves[type]?.includes(square.at) ?? false;
  return html`<button class="${look} ${type === "build" ? "primary" : ""}" data-move=${type} aria-disabled=${!enabled}
    data-means="${type} ${square.at} ${scene.state.squares[square.at]?.buildings}"
    @click=${() => enabled && act({ type, square: square.at })}>
    ${verb} <span class="sum">${sum}</span><span class="unseen">${square.name}</span></button>`;
}
