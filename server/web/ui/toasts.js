/** A short message that goes away by itself, or when the next one comes. */

import { redraw } from "../app/redraw.js";
import { html } from "../vendor/lit-html.js";
import { announce } from "./announcer.js";

const SHOWN_MS = 5000;

/** @type {{ text: string, tone: string } | undefined} */
let shown;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let expiry;

/** @type {(text: string, tone?: "" | "bad") => void} */
export function toast(text, tone = "") {
  shown = { text, tone };
  announce(text);
  redraw();
  clearTimeout(expiry);
  expiry = setTimeout(clearToast, SHOWN_MS);
}

export function clearToast() {
  shown = undefined;
  redraw();
}

export const toastLayer = () => html`<div class="toasts" aria-hidden="true">
  ${shown ? html`<p class="toast ${shown.tone}">${shown.text}</p>` : ""}
</div>`;
