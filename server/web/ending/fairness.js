/** What the browser's own check of the dice found. */

import { icon } from "../ui/icons.js";
import { plural } from "../ui/words.js";
import { html } from "../vendor/lit-html.js";

/** @type {(passed: boolean, good: string, bad: string) => unknown} */
const finding = (passed, good, bad) =>
  html`<li class=${passed ? "passed" : "failed"}>${icon(passed ? "check" : "close")}${passed ? good : bad}</li>`;

/** @param {import("./archive.js").Check} [check] */
export function fairness(check) {
  if (!check) {
    return html`<h2>The dice</h2>
      <p class="quiet">This browser never saw what the server committed to, so it cannot check this game.</p>`;
  }
  const { verdict, rolls, asSeen, witnessed, commitment, secret, entropy } = check;
  const { fair, committed, included, wrongRoll } = verdict;
  const numbers = Object.entries({ Commitment: commitment, Secret: secret, "Your share": entropy });
  return html`<h2>${fair && asSeen ? "The dice were fair" : "The dice do not check out"} <small>checked in this browser</small></h2>
    <ul class="findings">
      ${finding(
        committed,
        witnessed
          ? "The secret is the one that the server locked in before the start."
          : "The secret fits the table’s commitment, which this browser saw only after the start.",
        "The secret is not the one that the server committed to.",
      )}
      ${included === undefined ? "" : finding(included, "Your own random share went into the seed.", "Your random share was left out of the seed.")}
      ${finding(
        wrongRoll === undefined,
        `The seed gives the same dice for ${plural(rolls, "roll")} out of ${rolls}.`,
        `Roll ${(wrongRoll ?? 0) + 1} is not what the seed gives.`,
      )}
      ${asSeen ? "" : finding(false, "", "The record’s rolls differ from those that you were shown.")}
    </ul>
    <details><summary>The numbers</summary>
      <dl>${numbers.map(([name, value]) => (value ? html`<dt>${name}</dt><dd><code>${value}</code></dd>` : ""))}</dl>
    </details>`;
}
