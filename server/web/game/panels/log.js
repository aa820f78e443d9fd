/** The game so far, in words. */

import { token } from "../../ui/token.js";
import { html } from "../../vendor/lit-html.js";

/** @import { Scene } from "../../types.js" */

/** @param {Scene} scene */
export const logPanel = ({ log, seats }) => html`<section class="card panel log">
  <h2 id="log-title">Game log</h2>
  <div class="scroller" tabindex="0" role="region" aria-labelledby="log-title"><ol>
    ${log.map(
      ({ text, seat, tone }) =>
        html`<li class=${tone ? `${tone}-line` : ""}>${tone === "turn" && seat !== undefined ? token(seats, seat) : ""}${text}</li>`,
    )}
  </ol>${log.length ? "" : html`<p class="empty">The dice are ready.</p>`}</div>
</section>`;
