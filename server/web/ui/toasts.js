/** Short messages that go away by themselves. */

import { redraw } from "../app/redraw.js";
import { html } from "../vendor/lit-html.js";
import { announce } from "./announcer.js";

const SHOWN_MS = 5000;
const MOST_SHOWN = 2;

/** @type {{ text: string, tone: string }[]} */
let toasts = [];

/** @type {(text: string, tone?: "plain" | "bad") => void} */
export function toast(text, tone = "plain") {
  const added = { text, tone };
  toasts = [...toasts.filter((other) => other.text !== text), added].slice(-MOST_SHOWN);
  announce(text);
  redraw();
  setTimeout(() => {
    toasts = toasts.filter((other) => other !== added);
    redraw();
  }, SHOWN_MS);
}

export const toastLayer = () => html`<div class="toasts" aria-hidden="true">
  ${toasts.map(({ text, tone }) => html`<p class="toast ${tone}">${text}</p>`)}
</div>`;
