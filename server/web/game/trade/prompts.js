/** What the dock shows of a trade: the open offer, or the terms that came back in answer to yours. */

import { act, client } from "../../app/connection.js";
import { tabMemory } from "../../app/memory.js";
import { redraw } from "../../app/redraw.js";
import { html } from "../../vendor/lit-html.js";
import { reasonList } from "../controls.js";
import { whyNot } from "../explanation.js";
import { nameOf, remark, subject } from "../narration.js";
import { lastDeclined } from "../recent.js";
import { openBuilder, sendOffer } from "./builder.js";
import { openCounter } from "./counter.js";
import { sameTerms } from "./deal.js";
import { draftOf } from "./form.js";
import { seenWhole, termsView } from "./terms.js";

/** @import { Action, Prompt, Scene, State } from "../../types.js" */

/** @type {(kind: "offer" | "counter", id: number) => string} */
const nameOfTerms = (kind, id) => `${client?.game?.table} ${kind} ${id}`;

/**
 * Agreeing waits until all the terms have been in view.
 * @type {(name: string, move: "accept" | "offer", label: string, allowed: boolean, agree: () => unknown) => unknown}
 */
const agreeButton = (name, move, label, allowed, agree) =>
  html`<button class="primary" data-move=${move} data-means=${name} ?disabled=${!allowed || !seenWhole(name)}
    @click=${agree}>${seenWhole(name) ? label : "Scroll to see it all"}</button>`;

/** @type {(scene: Scene, offer: NonNullable<State["offer"]>) => unknown} */
function answers({ moves }, offer) {
  const name = nameOfTerms("offer", offer.id);
  /** @type {Action} */
  const decline = { type: "decline", offer: offer.id };
  return html`${agreeButton(name, "accept", "Accept", !!moves.accept, () => act({ type: "accept", offer: offer.id }))}
    <button data-means=${name} ?disabled=${!moves.decline} @click=${() => openCounter(offer)}>Counter</button>
    <button data-move="decline" data-means=${name} ?disabled=${!moves.decline} @click=${() => act(decline)}>Decline</button>
    <button class="plain" data-means=${name} ?disabled=${!moves.decline}
      @click=${() => act({ ...decline, no_more: true })}>No more offers this turn</button>`;
}

/** @type {(scene: Scene, offer: NonNullable<State["offer"]>) => Prompt} */
export function offerPrompt(scene, offer) {
  const { me, moves } = scene;
  const { id, from, to } = offer;
  const last = lastDeclined(scene);
  const asked =
    to === me && last?.deal.to === me && last.since.length === 1 ? last.answer.counter : undefined;
  const withdraw = html`<button data-move="withdraw" ?disabled=${!moves.withdraw}
    @click=${() => act({ type: "withdraw", offer: id })}>Withdraw the offer</button>`;
  return {
    seat: from,
    awaited: to,
    title: `${subject(scene, from)} ${from === me ? "offer" : "offers"} ${nameOf(scene, to)} a trade`,
    hint: asked && (sameTerms(asked, offer) ? "These are your terms" : "Not quite your terms"),
    body: termsView(scene, nameOfTerms("offer", id), offer, asked),
    buttons: from === me ? withdraw : to === me && answers(scene, offer),
  };
}

/** A counter holds only in the position where it was made, so any other move ends it. @param {Scene} scene @returns {Prompt | undefined} */
export function counterPrompt(scene) {
  const last = lastDeclined(scene);
  if (!last?.answer.counter || last.since.length || last.deal.from !== scene.me) return undefined;
  const name = nameOfTerms("counter", last.answer.offer);
  if (name === tabMemory.get("dismissedCounter")) return undefined;
  const deal = { ...last.deal, ...last.answer.counter };
  const allowed = !!scene.moves.offer;
  const reason = remark(scene, last.answer);
  const dismiss = () => {
    tabMemory.set("dismissedCounter", name);
    redraw();
  };
  return {
    seat: deal.to,
    awaited: deal.from,
    title: `${subject(scene, deal.to)} suggests other terms`,
    body: html`${reason ? html`<p class="note">${reason}</p>` : ""}${termsView(scene, name, deal, last.deal)}
      ${reasonList([whyNot(scene, "offer")?.message])}`,
    buttons: html`${agreeButton(name, "offer", "Offer these terms", allowed, () => sendOffer(deal))}
      <button ?disabled=${!allowed} @click=${() => openBuilder(draftOf(deal))}>Edit</button>
      <button @click=${dismiss}>No deal</button>`,
  };
}
