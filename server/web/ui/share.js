/** Copying a link, also on plain-http pages, which have no Clipboard API. */

import { html } from "../vendor/lit-html.js";
import { openDialog } from "./dialog.js";
import { toast } from "./toasts.js";

/** @param {Event} event */
const selectAll = ({ target }) => /** @type {HTMLInputElement} */ (target).select();

/** @param {string} link */
export const linkField = (link) =>
  html`<input class="link" readonly aria-label="Link to this table" .value=${link} @focus=${selectAll}>`;

/** @param {string} link */
function copyWithCommand(link) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", link);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return copied;
}

/** @param {string} link */
export async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link);
  } catch {
    if (!copyWithCommand(link)) {
      return openDialog(() => ({ kind: "question", title: "Copy this link", body: linkField(link) }));
    }
  }
  toast("Link copied.");
}
