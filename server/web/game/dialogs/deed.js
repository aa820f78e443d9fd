/** A square's title deed: its rents, its owner, and the moves that it allows. */

import { openDialog } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { token } from "../../ui/token.js";
import { money, plural } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { moveButton, squareMoveButton } from "../controls.js";
import { condition, groupName, groupOf, paintOf } from "../holdings.js";
import { nameOf, TOWER } from "../narration.js";
import { currentScene } from "../scene.js";
import { openTrade } from "./trade.js";

/** @import { Scene, Square } from "../../types.js" */

const SQUARE_MOVES = /** @type {const} */ (["build", "sell", "mortgage", "redeem"]);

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

/**
 * The deed's printed rents, and which of them describes the square as it stands.
 * @type {(scene: Scene, square: Square) => { label: string, sum: string, fits: boolean }[]}
 */
function rents({ board, state }, square) {
  const { kind, rent: [bare, ...built] = [] } = square;
  const held = state.squares[square.at];
  const group = groupOf(board, square).map(({ at }) => state.squares[at]);
  const alike = group.filter((other) => other?.owner === held?.owner);
  if (kind !== "street") {
    const scale = kind === "station" ? board.station_rent : board.farm_rent;
    return scale.slice(0, group.length).map((sum, index) => ({
      label: `${plural(index + 1, kind)} owned`,
      sum: kind === "farm" ? `${sum} × dice` : money(sum),
      fits: alike.length === index + 1,
    }));
  }
  const wholeAndBare = alike.length === group.length && alike.every((other) => !other?.buildings);
  return [
    { label: "Bare", sum: money(bare), fits: !held?.buildings && !wholeAndBare },
    { label: "Whole district, all bare", sum: money(2 * bare), fits: wholeAndBare },
    ...built.map((sum, index) => ({
      label: index + 1 === TOWER ? "Tower" : plural(index + 1, "home"),
      sum: money(sum),
      fits: held?.buildings === index + 1,
    })),
  ];
}

/** @type {(scene: Scene, square: Square) => unknown} */
function rentTable(scene, square) {
  const charging = scene.state.squares[square.at]?.mortgaged === false;
  const rows = rents(scene, square).map(
    ({ label, sum, fits }) =>
      html`<tr aria-current=${charging && fits}><th scope="row">${label}</th><td>${sum}</td></tr>`,
  );
  return html`<table class="rents"><caption>Rent</caption><tbody>${rows}</tbody></table>`;
}

/** Who holds the rest of the district, or the other stations or farms. @type {(scene: Scene, square: Square) => unknown} */
function neighbours(scene, square) {
  const others = groupOf(scene.board, square).filter((other) => other !== square);
  return html`<ul class="neighbours" aria-label="In the same group">${others.map(({ at, name }) => {
    const owner = scene.state.squares[at]?.owner;
    return owner === undefined
      ? html`<li>${name} <small>for sale</small></li>`
      : html`<li>${token(scene.seats, owner)}${name}<span class="unseen">, owned by ${nameOf(scene, owner)}</span></li>`;
  })}</ul>`;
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
    ${neighbours(scene, square)} ${rentTable(scene, square)}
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
