/** The trade builder. It offers whatever each side holds; the server says if a deal is not allowed. */

import { act, onNewClient } from "../../app/connection.js";
import { redraw } from "../../app/redraw.js";
import { closeAllDialogs, openDialog } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { token } from "../../ui/token.js";
import { money } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { faceValue, squaresOf } from "../holdings.js";
import { outcome } from "../offer.js";
import { deedName } from "../panels/deeds.js";
import { currentScene } from "../scene.js";

/** @import { Scene, Side } from "../../types.js" */

/** @returns {Side} */
const nothing = () => ({ cash: 0, squares: [], cards: 0 });

/** @type {{ to: number, give: Side, take: Side } | undefined} Kept for the turn, so a refused deal can be sweetened. */
let draft;

onNewClient((client) => {
  client.on("update", ({ events }) => {
    if (events.some(({ type }) => type === "accepted" || type === "turn_started")) draft = undefined;
  });
  client.on("table", ({ status }) => {
    if (status !== "running") draft = undefined;
  });
});

/** @param {Scene} scene */
const partners = ({ seats, state, me }) =>
  [...seats.keys()].filter((seat) => seat !== me && !state.players[seat].out);

/** @type {(side: Side, part: "cash" | "cards", label: string, most: number) => unknown} */
function amountField(side, part, label, most) {
  /** @param {Event} event */
  const change = ({ target }) => {
    side[part] = /** @type {HTMLInputElement} */ (target).valueAsNumber || 0;
    redraw();
  };
  return html`<label class="amount"><span>${label} <small>of ${part === "cash" ? money(most) : most}</small></span>
    <input type="number" inputmode="numeric" min="0" max=${most} placeholder="0" .value=${`${side[part] || ""}`}
      @input=${change}></label>`;
}

/** @type {(scene: Scene, seat: number, side: Side, legend: string) => unknown} */
function column(scene, seat, side, legend) {
  const { cash, cards } = scene.state.players[seat];
  const owned = squaresOf(scene, seat);
  // A kept draft may name what has gone since.
  if (!cards.length) side.cards = 0;
  side.squares = side.squares.filter((at) => owned.some((square) => square.at === at));
  /** @param {number} at */
  const toggle = (at) => {
    side.squares = side.squares.includes(at)
      ? side.squares.filter((other) => other !== at)
      : [...side.squares, at];
    redraw();
  };
  return html`<fieldset class="side">
    <legend>${legend}</legend>
    ${amountField(side, "cash", "Cash", cash)}
    ${cards.length ? amountField(side, "cards", "Green Lights", cards.length) : ""}
    <div class="picks">
      ${owned.map(
        (
          square,
        ) => html`<label class="pick"><input type="checkbox" .checked=${side.squares.includes(square.at)}
          @change=${() => toggle(square.at)}>${deedName(scene, square)}</label>`,
      )}
      ${owned.length ? "" : html`<p class="empty">No deeds</p>`}
    </div>
    <p class="total">Face value <b>${money(faceValue(scene, side))}</b></p>
  </fieldset>`;
}

/** @type {(scene: Scene, me: number, deal: NonNullable<typeof draft>) => unknown} */
function builder(scene, me, deal) {
  const empty = [deal.give, deal.take].every(
    ({ cash, squares, cards }) => !cash && !squares.length && !cards,
  );
  /** @param {number} to */
  const choose = (to) => {
    Object.assign(deal, { to, take: nothing() });
    redraw();
  };
  /** @param {SubmitEvent} event */
  const send = async (event) => {
    event.preventDefault();
    if (await act({ type: "offer", ...deal })) closeAllDialogs();
  };
  return html`<form @submit=${send}>
    <div class="partners" role="radiogroup" aria-label="Trade with">
      ${partners(scene).map(
        (seat) => html`<label class="pick"><input type="radio" name="partner" .checked=${seat === deal.to}
          @change=${() => choose(seat)}>${token(scene.seats, seat)}<bdi>${scene.seats[seat].name}</bdi></label>`,
      )}
    </div>
    <div class="sides">${column(scene, me, deal.give, "You give")}${column(scene, deal.to, deal.take, "You get")}</div>
    ${outcome(scene, { from: me, ...deal })}
    <div class="buttons"><button class="primary" ?disabled=${empty || !scene.moves.offer}>Send offer</button></div>
  </form>`;
}

/**
 * @param {number} [partner]
 * @param {number} [wanted] A square of theirs to ask for.
 */
export function openTrade(partner, wanted) {
  const opening = currentScene();
  if (!opening) return;
  const to = partner ?? partners(opening).find((seat) => seat === draft?.to) ?? partners(opening)[0];
  const deal = draft?.to === to ? draft : { to, give: nothing(), take: nothing() };
  if (wanted !== undefined && !deal.take.squares.includes(wanted)) deal.take.squares.push(wanted);
  draft = deal;
  openDialog(() => {
    const scene = currentScene();
    if (scene?.me === undefined || draft !== deal || !partners(scene).includes(deal.to)) return undefined;
    return { kind: "trade", title: "Offer a trade", body: builder(scene, scene.me, deal) };
  });
}

/** @type {(scene: Scene, partner?: number) => unknown} */
export const tradeButton = (scene, partner) =>
  html`<button ?disabled=${!scene.moves.offer} @click=${() => openTrade(partner)}>${icon("trade")}Trade</button>`;
