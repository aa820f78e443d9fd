/** A debt: what is owed, what is in hand, and what can still be raised. */

import { act } from "../app/connection.js";
import { confirmed } from "../ui/dialog.js";
import { money } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { moveButton } from "./controls.js";
import { squaresOf } from "./holdings.js";
import { nameOf } from "./narration.js";
import { deedList } from "./panels/deeds.js";
import { tradeButton } from "./trade/builder.js";

/** @import { Prompt, Scene, State } from "../types.js" */

const REASONS = { rent: "in rent", tax: "in tax", toll: "for the toll", card: "for a card" };

/** @param {string} creditor */
async function giveUp(creditor) {
  const text = `All that you own goes to ${creditor}, and you are out of the game.`;
  if (await confirmed({ title: "Declare bankruptcy?", text, verb: "Declare bankruptcy" }))
    act({ type: "bankrupt" });
}

/** @type {(scene: Scene, debt: NonNullable<State["debt"]>) => Prompt} */
export function debtPrompt(scene, { seat, amount, to, reason, can_raise }) {
  const creditor = nameOf(scene, to);
  const owed = `${creditor} ${money(amount)} ${REASONS[reason] ?? ""}`;
  if (seat !== scene.me) {
    const body = html`<p class="idle">Waiting for the money to be found…</p>`;
    return { seat, title: `${nameOf(scene, seat)} owes ${owed}`, body };
  }
  const { cash } = scene.state.players[seat];
  const share = (/** @type {number} */ sum) => `width: ${Math.min(100, (100 * sum) / amount)}%`;
  const sources = squaresOf(scene, seat).filter(({ at }) => !scene.state.squares[at].mortgaged);
  return {
    seat,
    title: `You owe ${owed}`,
    body: html`<div class="meter"><i class="raisable" .style=${share(cash + can_raise)}></i><i .style=${share(cash)}></i></div>
      <dl class="sums">
        <div><dt>In hand</dt><dd>${money(cash)}</dd></div>
        <div><dt>Still needed</dt><dd>${money(Math.max(0, amount - cash))}</dd></div>
        <div><dt>Can be raised</dt><dd>${money(can_raise)}</dd></div>
      </dl>
      ${scene.moves.bankrupt ? html`<p class="problem">Selling and mortgaging everything would not cover it.</p>` : ""}
      ${sources.length && !scene.moves.bankrupt ? deedList(scene, sources, ["raise"]) : ""}`,
    buttons: html`${
      scene.moves.bankrupt
        ? html`<button class="danger" data-move="bankrupt" @click=${() => giveUp(creditor)}>Declare bankruptcy</button>`
        : moveButton(scene, "pay", `Pay ${money(amount)}`, "primary")
    }${tradeButton(scene)}`,
  };
}
