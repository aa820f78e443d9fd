/** The one modal dialog. A view opened over another goes back to it when closed. */

import { redraw } from "../app/redraw.js";
import { html } from "../vendor/lit-html.js";
import { iconButton } from "./icons.js";
import { toastLayer } from "./toasts.js";

/** @typedef {() => { kind: string, title: unknown, body: unknown, style?: string } | undefined} View */

/** @typedef {{ title: string, text: string, verb: string, harmless?: boolean }} Question */

/** @type {WeakMap<View, () => void>} */
const whenClosed = new WeakMap();
/** @type {View[]} A view is asked for its content at each redraw, and closes by giving none. */
const views = [];
/** @type {View | undefined} */
let focused;

export const dialogOpen = () => views.length > 0;
export const topView = () => views.at(-1);

/** @param {View} view */
export function openDialog(view) {
  views.push(view);
  redraw();
}

export function closeDialog() {
  const view = views.pop();
  if (view) whenClosed.get(view)?.();
  redraw();
}

export function closeAllDialogs() {
  while (views.length) closeDialog();
}

/**
 * @param {Question} question
 * @param {() => boolean} stillApplies Otherwise the question is taken back.
 * @returns {Promise<boolean>}
 */
export const confirmed = ({ title, text, verb, harmless }, stillApplies = () => true) =>
  new Promise((answer) => {
    const agree = () => {
      answer(true);
      closeDialog();
    };
    const body = () => html`<p>${text}</p>
      <div class="buttons">
        <button autofocus @click=${closeDialog}>Cancel</button>
        <button class=${harmless ? "primary" : "danger"} @click=${agree}>${verb}</button>
      </div>`;
    const view = () => (stillApplies() ? { kind: "question", title, body: body() } : undefined);
    whenClosed.set(view, () => answer(false));
    openDialog(view);
  });

/** @param {Event} event */
function cancel(event) {
  event.preventDefault();
  closeDialog();
}

/** @param {MouseEvent} event */
function pressBackdrop(event) {
  if (event.target === event.currentTarget) closeDialog();
}

/** A browser closes a dialog itself on a second Escape. @param {Event} event */
function closedByBrowser({ target }) {
  if (!(/** @type {HTMLDialogElement} */ (target).open)) closeAllDialogs();
}

/** Call before drawing. */
export function closeSpentViews() {
  while (views.length && !views.at(-1)?.()) closeDialog();
}

/** @param {() => unknown} banners What must show over every view. */
export function dialogLayer(banners) {
  const view = views.at(-1)?.();
  return html`<dialog class=${view?.kind ?? ""} aria-labelledby="dialog-title" .style=${view?.style ?? ""}
    @cancel=${cancel} @close=${closedByBrowser} @click=${pressBackdrop}>
    ${
      view &&
      html`${banners()}<div class="dialog-head">
          <h2 id="dialog-title" tabindex="-1">${view.title}</h2>${iconButton("close", "Close", closeDialog)}
        </div>
        <div class="dialog-body">${view.body}</div>
        ${toastLayer()}<div class="unseen announcer" aria-live="polite"></div>`
    }
  </dialog>`;
}

/** Call after drawing: only a method can make a dialog modal. */
export function syncDialog() {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
  const view = views.at(-1);
  if (view && !dialog.open) dialog.showModal();
  if (!view && dialog.open) dialog.close();
  if (view && view !== focused) {
    const start = dialog.querySelector("[autofocus]") ?? dialog.querySelector("h2");
    /** @type {HTMLElement} */ (start).focus();
  }
  focused = view;
}
