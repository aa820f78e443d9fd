/** What happened to your cash since your last turn, short enough for the middle of a phone's board. */

import { plural, signed } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";
import { nameOf } from "./narration.js";
import { sinceOwnTurn } from "./recent.js";

/** @import { GameEvent, Scene } from "../types.js" */
/** @typedef {GameEvent & { type: "paid" }} Payment */

const MOST_LINES = 4;
const KINDS = /** @type {Record<string, string>} */ ({
  rent: "Rent",
  card: "Card",
  trade: "Trade",
  estate: "Estate",
  sale: "Sale",
  mortgage: "Mortgage",
});

/** @type {(scene: Scene, payments: Payment[]) => number} */
const total = ({ me }, payments) =>
  payments.reduce((sum, { payee, amount }) => sum + (payee === me ? amount : -amount), 0);

/** @type {(scene: Scene, payments: Payment[]) => string} */
function label(scene, payments) {
  const [{ reason, payer, payee }] = payments;
  const kind = KINDS[reason] ?? "Other";
  if (payments.length > 1) return `${kind}, ${plural(payments.length, "payment")}`;
  return payee === scene.me ? `${kind} from ${nameOf(scene, payer)}` : `${kind} to ${nameOf(scene, payee)}`;
}

/** Each payment by itself or, if they are many, those of a kind together. @param {Payment[]} payments */
function lines(payments) {
  if (payments.length <= MOST_LINES) return payments.map((payment) => [payment]);
  const kinds = new Set(payments.map(({ reason }) => reason));
  return [...kinds].map((kind) => payments.filter(({ reason }) => reason === kind));
}

/** @type {(label: string, sum: number) => unknown} */
const row = (label, sum) => html`<dt>${label}</dt><dd class=${sum < 0 ? "loss" : ""}>${signed(sum)}</dd>`;

/** @param {Scene} scene */
export function statement(scene) {
  const { me, state } = scene;
  const events = sinceOwnTurn(scene);
  if (!events || me === undefined) return "";
  const payments = events.flatMap((event) =>
    event.type === "paid" && (event.payer === me || event.payee === me) ? [event] : [],
  );
  const since = state.round === 1 ? "Since the start" : "Since your last turn";
  if (!payments.length) return html`<p class="unchanged">${since}, your cash has not changed.</p>`;
  return html`<section class="statement" aria-labelledby="statement-title">
    <h2 id="statement-title">${since}${payments.length > 1 ? html` <b>${signed(total(scene, payments))}</b>` : ""}</h2>
    <dl>${lines(payments).map((some) => row(label(scene, some), total(scene, some)))}</dl>
  </section>`;
}
