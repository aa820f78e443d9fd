/** The dialog in which someone who got an offer changes its terms and sends them back. */

import { act } from "../../app/connection.js";
import { redraw } from "../../app/redraw.js";
import { closeAllDialogs, openDialog } from "../../ui/dialog.js";
import { plainLine } from "../../ui/words.js";
import { html } from "../../vendor/lit-html.js";
import { liveScene } from "../live.js";
import { nameOf } from "../narration.js";
import { isEmpty, sameTerms } from "./deal.js";
import { columns, draftOf, readDraft, summary } from "./form.js";

/** @import { Scene, State } from "../../types.js" */
/** @typedef {{ offer: NonNullable<State["offer"]>, draft: import("./form.js").Draft, reason: string }} Answer */

const REASON_CHARS = 120;

/** @type {Answer | undefined} Kept while its offer is open, so that a look at the board loses nothing. */
let kept;

/** @type {(scene: Scene, answer: Answer) => unknown} */
function form(scene, answer) {
  const { offer, draft } = answer;
  const deal = readDraft(scene, draft);
  const changed = deal && !isEmpty(deal) && !sameTerms(deal, offer);
  const reason = plainLine(answer.reason) || undefined;
  const ready = deal && (changed || reason) && scene.moves.decline;
  /** @param {SubmitEvent} event */
  const send = async (event) => {
    event.preventDefault();
    const counter = changed ? { give: deal.give, take: deal.take } : undefined;
    if (ready && (await act({ type: "decline", offer: offer.id, reason, counter }))) closeAllDialogs();
  };
  /** @param {Event} event */
  const note = ({ target }) => {
    answer.reason = /** @type {HTMLInputElement} */ (target).value;
    redraw();
  };
  return html`<form @submit=${send}>
    ${columns(scene, draft)}
    <div class="dialog-foot">${summary(scene, deal)}
    <input aria-label="Reason" placeholder="A reason, if you like" maxlength=${REASON_CHARS} autocomplete="off"
      .value=${answer.reason} @input=${note}>
    <div class="buttons"><button class="primary" ?disabled=${!ready}
      >${reason && deal && !changed ? "Decline with this reason" : "Send these terms back"}</button></div>
    </div>
  </form>`;
}

/** @param {Answer["offer"]} offer */
export function openCounter(offer) {
  if (kept?.offer !== offer) kept = { offer, draft: draftOf(offer), reason: "" };
  const answer = kept;
  openDialog(() => {
    const scene = liveScene();
    if (scene?.state.offer?.id !== offer.id) return undefined;
    return { kind: "trade", title: `Your terms for ${nameOf(scene, offer.from)}`, body: form(scene, answer) };
  });
}
