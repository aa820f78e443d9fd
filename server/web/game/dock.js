/** Whose move it is, the time left, and the buttons for yours. */

import { client } from "../app/connection.js";
import { goHome } from "../app/route.js";
import { icon } from "../ui/icons.js";
import { token } from "../ui/token.js";
import { money } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { absences, clock, clockWarning } from "./clock.js";
import { moveButton, reasonList } from "./controls.js";
import { debtPrompt } from "./debt.js";
import { openDeed } from "./dialogs/deed.js";
import { openEstate } from "./dialogs/estate.js";
import { whyNot } from "./explanation.js";
import { groupName, groupOf, paintOf, squaresOf } from "./holdings.js";
import { fate, nameOf, victory, whoseTurn } from "./narration.js";
import { thisTurn } from "./recent.js";
import { tradeButton } from "./trade/builder.js";
import { counterPrompt, offerPrompt } from "./trade/prompts.js";

/** @import { Prompt, Scene } from "../types.js" */

const JAM_TRIES = 3;

/** The estate opens even if nothing can be done there, since it says why. @param {Scene} scene */
function sideButtons(scene) {
  const { me, moves } = scene;
  const manage = () => openEstate(/** @type {number} */ (me));
  const usable = (moves.roll || moves.end_turn) && squaresOf(scene, me).length;
  return html`<button ?disabled=${!usable} @click=${manage}>
    ${icon("home")}${moves.build ? "Build" : "Manage"}</button>${tradeButton(scene)}`;
}

/** @type {(scene: Scene, ...moves: ("buy" | "pay_toll" | "offer")[]) => unknown} */
const reasons = (scene, ...moves) => reasonList(moves.map((move) => whyNot(scene, move)?.message));

/** @param {Scene} scene @returns {Partial<Prompt>} */
function buyPrompt(scene) {
  const { board, state, me } = scene;
  const square = board.squares[state.players[state.turn].at];
  const group = groupOf(board, square);
  const mine = group.filter(({ at }) => state.squares[at]?.owner === me).length;
  return {
    body: html`<button class="for-sale" .style=${paintOf(board, square)} @click=${() => openDeed(square.at)}>
      <b>${square.name}</b><span>${groupName(board, square)} · you own ${mine} of ${group.length}</span>
      <u>See deed</u></button>${reasons(scene, "buy")}`,
    buttons: html`${moveButton(scene, "buy", `Buy for ${money(square.price)}`, "primary")}
      ${moveButton(scene, "pass", "Pass")}`,
  };
}

/** @param {Scene} scene @returns {Partial<Prompt>} */
function jamPrompt(scene) {
  const { state, board, moves } = scene;
  const left = JAM_TRIES - state.players[state.turn].tries;
  const toll = money(board.toll);
  const outlook =
    left === 1
      ? `Last try: miss, and you pay the ${toll} toll.`
      : `${left} tries left. Miss them all, and you pay the ${toll} toll.`;
  return {
    title: "In the Jam",
    body: html`<p class="note">${outlook}</p>${reasons(scene, "pay_toll", "offer")}`,
    buttons: html`${moveButton(scene, "roll", "Roll for a double", "primary")}
      ${moveButton(scene, "pay_toll", `Pay ${toll} toll`)}
      ${moves.use_card ? moveButton(scene, "use_card", "Use Green Light") : ""}${sideButtons(scene)}`,
  };
}

/** @param {Scene} scene @returns {Partial<Prompt>} */
function rollPrompt(scene) {
  // While the screen is behind, the roll in view need not lead to another.
  const rolls = scene.moves.roll ? thisTurn(scene).filter(({ type }) => type === "rolled").length : 0;
  const warning = rolls > 1 ? " A third sends you to the Jam." : "";
  return {
    body: html`${rolls ? html`<p class="note">You rolled a double, so you roll again.${warning}</p>` : ""}
      ${reasons(scene, "offer")}`,
    buttons: html`${moveButton(scene, "roll", rolls ? "Roll again" : "Roll", "primary")}${sideButtons(scene)}`,
  };
}

/** @param {Scene} scene @returns {Partial<Prompt>} */
function ownTurn(scene) {
  const { phase, players, turn } = scene.state;
  if (phase === "buy") return buyPrompt(scene);
  if (phase !== "end") return players[turn].jam ? jamPrompt(scene) : rollPrompt(scene);
  return {
    body: reasons(scene, "offer"),
    buttons: html`${moveButton(scene, "end_turn", "End turn", "primary")}${sideButtons(scene)}`,
  };
}

/** @param {Scene} scene @returns {Prompt} */
function prompt(scene) {
  const { state, me, board } = scene;
  if (state.result) return { seat: state.result.winners[0], title: victory(scene, state.result.winners) };
  if (state.offer) return offerPrompt(scene, state.offer);
  const counter = counterPrompt(scene);
  if (counter) return counter;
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
      ${token(scene.seats, seat)}
      <div><h2 id="dock-title">${title}</h2>${hint ? html`<p class="quiet">${hint}</p>` : ""}</div>${clock(scene)}
    </div>
    ${clockWarning()}${ownFate(scene)}${absences(scene)}
    ${body} ${buttons ? html`<div class="buttons">${buttons}</div>` : ""}
  </section>`;
}
