/** A square's title deed: its rents, its owner, and the moves that it allows. */

import { openDialog } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { token } from "../../ui/token.js";
import { money, plural } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { moveButton, SQUARE_MOVES, squareMoveButton } from "../controls.js";
import { condition, groupName, groupOf, paintOf } from "../holdings.js";
import { nameOf, TOWER } from "../narration.js";
import { currentScene } from "../scene.js";
import { openTrade } from "./trade.js";

/** @import { Scene, Square } from "../../types.js" */

/** @type {(scene: Scene, square: Square) => string | undefined} */
function purpose({ board, state }, { kind, amount }) {
  const card = "Stop here and you turn over the top card of this deck.";
  /** @type {Partial<Record<Square["kind"], string>>} */
  const purposes = {
    payday: `Collect ${money(board.payday)} each time you reach or pass this square.`,
    tax: `Stop here and you pay ${money(amount)}.`,
    headline: card,
    block_party: card,
    jam: `Free to pass through. If you are stuck here, pay ${money(board.toll)}, play a Green Light or roll a double.`,
    park: state.jackpot
      ? `Stop here and the ${money(state.jackpot)} jackpot is yours.`
      : "A quiet place to rest.",
    road_works: "Stop here and you are diverted straight into the Traffic Jam.",
  };
  return purposes[kind];
}

/** @type {(scene: Scene, square: Square) => string[][]} */
function rents({ board }, square) {
  const { kind, rent = [] } = square;
  if (kind === "street") {
    return rent.map((sum, built) => [
      built === TOWER ? "Tower" : built ? plural(built, "home") : "Bare",
      money(sum),
    ]);
  }
  const scale = (kind === "station" ? board.station_rent : board.farm_rent).slice(
    0,
    groupOf(board, square).length,
  );
  return scale.map((sum, index) => [
    `${plural(index + 1, kind)} owned`,
    kind === "farm" ? `${sum} × dice` : money(sum),
  ]);
}

/** @type {(scene: Scene, square: Square) => unknown} */
function rentTable(scene, square) {
  const { squares } = scene.state;
  const held = squares[square.at];
  const alike = groupOf(scene.board, square).filter(({ at }) => squares[at]?.owner === held?.owner);
  const now = !held || held.mortgaged ? -1 : square.kind === "street" ? held.buildings : alike.length - 1;
  const rows = rents(scene, square).map(
    ([label, sum], index) =>
      html`<tr aria-current=${index === now}><th scope="row">${label}</th><td>${sum}</td></tr>`,
  );
  return html`<table class="rents"><caption>Rent</caption><tbody>${rows}</tbody></table>
    ${square.kind === "street" ? html`<p class="quiet">Bare rent doubles in a whole district with nothing built.</p>` : ""}`;
}

/** @type {(scene: Scene, square: Square) => unknown} */
function buttons(scene, square) {
  const { state, me, moves } = scene;
  const owner = state.squares[square.at]?.owner;
  if (moves.pass && me !== undefined && state.players[me].at === square.at) {
    return [
      moveButton(scene, "buy", `Buy for ${money(square.price)}`, "primary"),
      moveButton(scene, "pass", "Pass"),
    ];
  }
  if (owner === undefined || state.result) return "";
  if (owner !== me) {
    return moves.offer
      ? html`<button @click=${() => openTrade(owner, square.at)}>${icon("trade")}Make an offer</button>`
      : "";
  }
  const types = SQUARE_MOVES.slice(square.kind === "street" ? 0 : 2);
  return html`${types.map((type) => squareMoveButton(scene, type, square))}`;
}

/** @type {(scene: Scene, square: Square) => unknown} */
function deed(scene, square) {
  const held = scene.state.squares[square.at];
  const state = condition(scene, square);
  const sums = Object.entries({
    Price: square.price,
    "Each building": square.building,
    Mortgage: square.mortgage,
  });
  return html`<p class="holder">
      ${held ? html`${token(scene.seats, held.owner)}<span>Owned by ${nameOf(scene, held.owner)}</span>` : "For sale"}
      ${state ? html`<span class="tag ${held.mortgaged ? "bad" : ""}">${state}</span>` : ""}
    </p>
    ${rentTable(scene, square)}
    <dl class="sums">${sums.map(([label, sum]) => (sum ? html`<div><dt>${label}</dt><dd>${money(sum)}</dd></div>` : ""))}</dl>
    <div class="buttons">${buttons(scene, square)}</div>`;
}

/** @param {number} at */
export function openDeed(at) {
  openDialog(() => {
    const scene = currentScene();
    const square = scene?.board.squares[at];
    if (!scene || !square) return undefined;
    return {
      kind: "deed",
      style: paintOf(scene.board, square),
      title: html`<small>${groupName(scene.board, square)}</small> ${square.name}`,
      body: square.price ? deed(scene, square) : html`<p>${purpose(scene, square)}</p>`,
    };
  });
}
