/** The board: squares round the edge, tokens on the ring road, and the city in the middle. */

import { redraw } from "../../app/redraw.js";
import { icon } from "../../ui/icons.js";
import { paint, shape, token } from "../../ui/token.js";
import { listed, money } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { openDeed } from "../dialogs/deed.js";
import { condition, groupName, paintOf } from "../holdings.js";
import { nameOf, TOWER } from "../narration.js";
import { centre } from "./centre.js";
import { layOut, proportions, standing } from "./layout.js";

/** @import { Scene, Square } from "../../types.js" */
/** @import { Place } from "./layout.js" */

const KEY_STEPS = /** @type {Record<string, number>} */ ({
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
});

/** @type {number | undefined} The board is one stop for the Tab key: this square, or else your own. */
let cursor;

/** @type {(scene: Scene, at: number) => number[]} */
const seatsAt = ({ state, seats }, at) =>
  [...seats.keys()].filter((seat) => !state.players[seat].out && state.players[seat].at === at);

/** @type {(scene: Scene, square: Square) => string} */
function description(scene, square) {
  const held = scene.state.squares[square.at];
  const here = seatsAt(scene, square.at).map((seat) => nameOf(scene, seat));
  const parts = [
    square.name,
    groupName(scene.board, square),
    held ? `owned by ${nameOf(scene, held.owner)}` : square.price && `for sale at ${money(square.price)}`,
    square.amount && money(square.amount),
    condition(scene, square),
    here.length && `here: ${listed(here)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {number} count */
const buildings = (count) =>
  count === TOWER
    ? html`<i class="tower"></i>`
    : Array.from({ length: count }, () => html`<i class="house"></i>`);

/** @type {(scene: Scene, square: Square) => unknown} */
function foot({ state, seats, board }, { at, kind, price, amount }) {
  const held = state.squares[at];
  if (held) {
    return html`<span class="owner" .style=${paint(seats[held.owner].colour)}>
      ${shape(held.owner)}${held.mortgaged ? icon("lock") : ""}</span>`;
  }
  const sum = price ?? amount ?? (kind === "payday" ? board.payday : kind === "park" ? state.jackpot : 0);
  return sum ? html`<span class="price" aria-hidden="true">${money(sum)}</span>` : "";
}

/** Its lengths in letters let board.css set a long name in smaller type. @param {string} name */
function label(name) {
  const longestWord = Math.max(...name.split(" ").map((word) => word.length));
  return html`<span class="name" .style=${`--letters: ${name.length}; --longest-word: ${longestWord}`}>${name}</span>`;
}

/** @type {(scene: Scene, square: Square, place: Place, stop: number) => unknown} */
function squareButton(scene, square, { side, corner, x, y, width, height }, stop) {
  const { at, kind, name } = square;
  const { state } = scene;
  const held = state.squares[at];
  const visited = state.phase !== "over" && state.players[state.turn].at === at;
  const classes = [
    "square",
    kind,
    side,
    corner && "corner",
    held?.mortgaged && "mortgaged",
    visited && "visited",
  ];
  const box = `left: ${x}%; top: ${y}%; width: ${width}%; height: ${height}%;`;
  return html`<button class=${classes.filter(Boolean).join(" ")} .style=${box + paintOf(scene.board, square)}
    data-means=${at} tabindex=${at === stop ? 0 : -1} @click=${() => openDeed(at)}>
    <span class="unseen">${description(scene, square)}</span>
    ${kind === "street" ? html`<span class="band">${buildings(held?.buildings ?? 0)}</span>` : ""}
    <span class="face" aria-hidden="true">${kind === "street" ? "" : icon(kind)}${label(name)}</span>
    ${foot(scene, square)}
  </button>`;
}

/** @type {(scene: Scene, places: Place[], seat: number) => unknown} */
function piece(scene, places, seat) {
  const { players, turn } = scene.state;
  const { at, jam, out } = players[seat];
  if (out) return "";
  const crowd = seatsAt(scene, at).filter((other) => players[other].jam === jam);
  const { x, y, outX, outY, crowdX, crowdY } = standing(places[at], crowd.indexOf(seat), crowd.length);
  const spot = `--x: ${x}%; --y: ${y}%; --out-x: ${outX}; --out-y: ${outY}; --crowd-x: ${crowdX}; --crowd-y: ${crowdY}`;
  const inTraffic = jam ? "jammed" : scene.board.squares[at].kind === "jam" ? "passing" : "";
  return html`<span class="piece ${inTraffic} ${seat === turn ? "on-turn" : ""}" .style=${spot}>
    ${token(scene.seats, seat)}</span>`;
}

/** @param {KeyboardEvent} event */
function walk(event) {
  const squares = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll("button")];
  const step = KEY_STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const from = squares.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  cursor = (from + step + squares.length) % squares.length;
  squares[cursor].focus();
  redraw();
}

/** @param {Scene} scene */
export function boardView(scene) {
  const { squares } = scene.board;
  const places = layOut(squares.length);
  const { build, depth } = proportions(squares.length);
  const stop = (cursor ?? scene.state.players[scene.me ?? scene.state.turn].at) % squares.length;
  return html`<div class="board ${build}"><div class="ring" .style=${`--depth: ${depth}%`}>
    ${centre(scene)}
    <div role="group" aria-label="Board. The arrow keys go round it." @keydown=${walk}>
      ${squares.map((square, at) => squareButton(scene, square, places[at], stop))}
    </div>
    ${scene.seats.map((_, seat) => piece(scene, places, seat))}
  </div></div>`;
}
