/** The game so far, in words. */

import { redraw } from "../../app/redraw.js";
import { token } from "../../ui/token.js";
import { html, render } from "../../vendor/lit-html.js";

/** @import { Line, Scene } from "../../types.js" */

/** A game can have tens of thousands of lines, so the start of a long log is drawn only on request. */
const LINES_PER_PAGE = 500;

const list = document.createElement("ol");
/** @type {{ first?: Line, last?: Line }} The ends of what `list` holds. */
let drawn = {};
let earlierPages = 0;

function showEarlier() {
  earlierPages++;
  redraw();
}

/** @type {(scene: Scene, line: Line) => unknown} */
const item = ({ seats }, { text, seat, tone }) =>
  html`<li class=${tone ? `${tone}-line` : ""}>${tone === "turn" && seat !== undefined ? token(seats, seat) : ""}${text}</li>`;

/** A log mostly grows, so only its new lines are drawn. @type {(scene: Scene, from: number) => void} */
function updateList(scene, from) {
  const { log } = scene;
  const grown = drawn.first === log[from] && drawn.last === log[from + list.childElementCount - 1];
  if (!grown) list.replaceChildren();
  const lines = document.createDocumentFragment();
  render(
    log.slice(from + list.childElementCount).map((line) => item(scene, line)),
    lines,
  );
  list.append(...lines.children);
  drawn = { first: log[from], last: log.at(-1) };
}

/** @param {Scene} scene */
export function logPanel(scene) {
  const { length } = scene.log;
  const hidden = Math.max(0, Math.floor(length / LINES_PER_PAGE) - 1 - earlierPages) * LINES_PER_PAGE;
  updateList(scene, hidden);
  return html`<section class="card panel log">
    <h2 id="log-title">Game log</h2>
    <div class="scroller" tabindex="0" role="region" aria-labelledby="log-title">${list}
      ${hidden ? html`<button class="plain" @click=${showEarlier}>Show earlier lines</button>` : ""}
      ${length ? "" : html`<p class="empty">The dice are ready.</p>`}
    </div>
  </section>`;
}
