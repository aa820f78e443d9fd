/** A square's title deed: its rents, its owner, and the moves that it allows. */

import { openDialog } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { token } from "../../ui/token.js";
import { money, plural } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { moveButton, reasonList, squareMoveButton } from "../controls.js";
import { currentRent, EVIDENT, reasonNamingMove, whyNot, whyNotOffer } from "../explanation.js";
import { condition, groupName, groupOf, paintOf } from "../holdings.js";
import { nameOf, TOWER } from "../narration.js";
import { currentScene } from "../scene.js";
import { openTrade } from "../trade/builder.js";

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

/** @type {(amount: number, timesDice?: boolean) => string} */
const rentInWords = (amount, timesDice) => (timesDice ? `${amount} × dice` : money(amount));

/** @type {(scene: Scene, square: Square) => { label: string, sum: string }[]} */
function printedRents({ board }, square) {
  const { kind, rent: [bare, ...built] = [] } = square;
  if (kind !== "street") {
    const scale = kind === "station" ? board.station_rent : board.farm_rent;
    return scale.slice(0, groupOf(board, square).length).map((sum, index) => ({
      label: `${plural(index + 1, kind)} owned`,
      sum: rentInWords(sum, kind === "farm"),
    }));
  }
  return [
    { label: "Bare", sum: money(bare) },
    { label: "Whole district, all bare", sum: money(2 * bare) },
    ...built.map((sum, index) => ({
      label: index + 1 === TOWER ? "Tower" : plural(index + 1, "home"),
      sum: money(sum),
    })),
  ];
}

/** @type {(scene: Scene, square: Square) => unknown} */
function rentTable(scene, square) {
  const rent = currentRent(scene, square.at);
  const now = rent && rentInWords(rent.amount, rent.times_dice && rent.amount > 0);
  const rows = printedRents(scene, square);
  // A board may print one sum twice, and then only the caption can tell.
  const marked = rows.filter(({ sum }) => sum === now).length === 1;
  return html`<table class="rents"><caption>${now ? html`Rent now: <b>${now}</b>` : "Rent"}</caption><tbody>${rows.map(
    ({ label, sum }) =>
      html`<tr aria-current=${marked && sum === now}><th scope="row">${label}</th><td>${sum}</td></tr>`,
  )}</tbody></table>`;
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

/** @type {(scene: Scene, square: Square) => { buttons: unknown[], reasons: (string | undefined)[] }} */
function choices(scene, square) {
  const { state, me, moves } = scene;
  const { at, kind, price } = square;
  const owner = state.squares[at]?.owner;
  if (moves.pass && me !== undefined && state.players[me].at === at) {
    const buy = moveButton(scene, "buy", `Buy for ${money(price)}`, "primary");
    return { buttons: [buy, moveButton(scene, "pass", "Pass")], reasons: [whyNot(scene, "buy")?.message] };
  }
  if (owner === undefined || state.result || (owner !== me && !moves.offer))
    return { buttons: [], reasons: [] };
  if (owner !== me) {
    const blocked = whyNotOffer(scene, { square: at }) ?? whyNotOffer(scene, { to: owner });
    const offer = html`<button ?disabled=${!!blocked} @click=${() => openTrade(owner, at)}>${icon("trade")}Make an offer</button>`;
    return { buttons: [offer], reasons: [blocked?.message] };
  }
  const types = SQUARE_MOVES.slice(kind === "street" ? 0 : 2);
  const blocked = types.flatMap((type) => whyNot(scene, type, at) ?? []);
  const alike = blocked.length === types.length && blocked.every(({ code }) => code === blocked[0].code);
  return {
    buttons: types.map((type) => squareMoveButton(scene, type, square)),
    reasons: blocked
      .filter(({ code }) => !EVIDENT.includes(code))
      .map((each) => (alike ? each.message : reasonNamingMove(each))),
  };
}

/** @type {(scene: Scene, square: Square) => unknown} */
function deed(scene, square) {
  const held = scene.state.squares[square.at];
  const state = condition(scene, square);
  const { buttons, reasons } = choices(scene, square);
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
    ${buttons.length ? html`<div class="dialog-foot">${reasonList(reasons)}<div class="buttons">${buttons}</div></div>` : ""}`;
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
