/** Whose move it is, the time left, and the buttons for yours. */

import { client } from "../app/connection.js";
import { goHome } from "../app/route.js";
import { icon } from "../ui/icons.js";
import { token } from "../ui/token.js";
import { money } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { absences, clock, clockWarning } from "./clock.js";
import { moveButton } from "./controls.js";
import { debtPrompt } from "./debt.js";
import { openDeed } from "./dialogs/deed.js";
import { openEstate } from "./dialogs/estate.js";
import { tradeButton } from "./dialogs/trade.js";
import { groupName, groupOf, paintOf } from "./holdings.js";
import { fate, nameOf, victory, whoseTurn } from "./narration.js";
import { offerPrompt } from "./offer.js";

/** @import { Scene } from "../types.js" */
/**
 * @typedef {object} Prompt
 * @property {number} seat Whom the title is about.
 * @property {number} [awaited] Who must act, if that is someone else.
 * @property {string} title
 * @property {string} [hint]
 * @property {unknown} [body]
 * @property {unknown} [buttons]
 */

/** @param {Scene} scene */
function sideButtons(scene) {
  const { build, sell, mortgage, redeem } = scene.moves;
  const manage = () => openEstate(/** @type {number} */ (scene.me));
  return html`<button ?disabled=${!(build || sell || mortgage || redeem)} @click=${manage}>
    ${icon("home")}${build ? "Build" : "Manage"}</button>${tradeButton(scene)}`;
}

/** @param {Scene} scene @returns {Partial<Prompt>} */
function buyPrompt(scene) {
  const { board, state, me } = scene;
  const square = board.squares[state.players[state.turn].at];
  const group = groupOf(board, square);
  const mine = group.filter(({ at }) => state.squares[at]?.owner === me).length;
  return {
    body: html`<button class="for-sale" .style=${paintOf(board, square)} @click=${() => openDeed(square.at)}>
      <b>${square.name}</b><span>${groupName(board, square)} · you own ${mine} of ${group.length}</span>
      <u>See deed</u></button>`,
    buttons: html`${moveButton(scene, "buy", `Buy for ${money(square.price)}`, "primary")}
      ${moveButton(scene, "pass", "Pass")}`,
  };
}

/** @param {Scene} scene @returns {Partial<Prompt>} */
function ownTurn(scene) {
  const { state, board, moves } = scene;
  const player = state.players[state.turn];
  if (state.phase === "buy") return buyPrompt(scene);
  if (state.phase === "end") {
    return { buttons: html`${moveButton(scene, "end_turn", "End turn", "primary")}${sideButtons(scene)}` };
  }
  if (!player.jam)
    return { buttons: html`${moveButton(scene, "roll", "Roll", "primary")}${sideButtons(scene)}` };
  return {
    title: "In the Jam",
    buttons: html`${moveButton(scene, "roll", "Roll for a double", "primary")}
      ${moveButton(scene, "pay_toll", `Pay ${money(board.toll)} toll`)}
      ${moves.use_card ? moveButton(scene, "use_card", "Use Green Light") : ""}${sideButtons(scene)}`,
  };
}

/** @param {Scene} scene @returns {Prompt} */
function prompt(scene) {
  const { state, me, board } = scene;
  if (state.result) return { seat: state.result.winners[0], title: victory(scene, state.result.winners) };
  if (state.offer) return offerPrompt(scene, state.offer);
  if (state.debt) return debtPrompt(scene, state.debt);
  const turn = { seat: state.turn, title: whoseTurn(scene, state.turn) };
  if (state.turn === me)
    return { ...turn, hint: `You have ${money(state.players[me].cash)}`, ...ownTurn(scene) };
  const place = board.squares[state.players[state.turn].at].name;
  const doing =
    state.phase === "buy" ? `Thinking about ${place}…` : `Waiting for ${nameOf(scene, state.turn)}…`;
  if (me === undefined)
    return { ...turn, hint: "You are watching", body: html`<p class="idle">${doing}</p>` };
  if (!state.players[me].out) return { ...turn, body: html`<p class="idle">${doing}</p>` };
  return {
    ...turn,
    buttons: html`<button @click=${goHome}>Leave the table</button>`,
  };
}

/** Also for someone who has lost the seat itself, and now watches. @param {Scene} scene */
function ownFate(scene) {
  const me = scene.seats.findIndex(({ player }) => player === client?.me?.player);
  return scene.state.players[me]?.out
    ? html`<p class="fate">${fate({ ...scene, me }, me)} You are out, but can watch.</p>`
    : "";
}

/** @param {Scene} scene */
export function dock(scene) {
  const { seat, awaited = seat, title, hint, body, buttons } = prompt(scene);
  return html`<section class="dock ${awaited === scene.me ? "mine" : ""}" aria-labelledby="dock-title" tabindex="-1">
    <div class="dock-head">
      ${token(scene.seats, seat)}<h2 id="dock-title">${title}</h2>
      ${hint ? html`<p class="quiet">${hint}</p>` : ""}${clock(scene)}
    </div>
    ${clockWarning()}${ownFate(scene)}${absences(scene)}
    ${body} ${buttons ? html`<div class="buttons">${buttons}</div>` : ""}
  </section>`;
}
