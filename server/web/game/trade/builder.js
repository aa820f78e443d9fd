/** The dialog in which the player on turn makes an offer. */

import { act, onNewClient } from "../../app/connection.js";
import { redraw } from "../../app/redraw.js";
import { closeAllDialogs, openDialog } from "../../ui/dialog.js";
import { icon } from "../../ui/icons.js";
import { token } from "../../ui/token.js";
import { html } from "../../vendor/lit-html.js";
import { reasonList } from "../controls.js";
import { whyNot, whyNotOffer } from "../explanation.js";
import { nameOf } from "../narration.js";
import { lastDeclined } from "../recent.js";
import { currentScene } from "../scene.js";
import { isEmpty, sameTerms } from "./deal.js";
import { columns, draftOf, readDraft, sideDraft, summary } from "./form.js";

/** @import { Deal, Scene } from "../../types.js" */
/** @import { Draft } from "./form.js" */

/** @type {Draft | undefined} Kept until it is sent or the turn ends, so that a look at the board loses nothing. */
let draft;

onNewClient((client) => {
  client.on("update", ({ events }) => {
    if (events.some(({ type }) => type === "offered" || type === "turn_started")) draft = undefined;
  });
  client.on("snapshot", ({ state, seat }) => {
    if (state.offer || state.turn !== seat) draft = undefined;
  });
  client.on("table", ({ status }) => {
    if (status !== "running") draft = undefined;
  });
});

/** @param {Scene} scene */
const partners = ({ seats, state, me }) =>
  [...seats.keys()].filter((seat) => seat !== me && !state.players[seat].out);

/** @param {Deal} deal */
export const sendOffer = ({ to, give, take }) => act({ type: "offer", to, give, take });

/** @type {(draft: Draft, changes: Partial<Draft>) => void} */
function change(draft, changes) {
  Object.assign(draft, changes);
  redraw();
}

/** @type {(scene: Scene, draft: Draft) => unknown} */
function partnerChoice(scene, draft) {
  if (partners(scene).length < 2) return "";
  /** @param {number} to */
  const choice = (to) => {
    const refusing = !!scene.state.refusing?.includes(to);
    return html`<label class="pick"><input type="radio" name="partner" .checked=${to === draft.to} ?disabled=${refusing}
      @change=${() => change(draft, { to, take: sideDraft() })}>${token(scene.seats, to)}
      <span><bdi>${scene.seats[to].name}</bdi> ${refusing ? html`<small>no more offers</small>` : ""}</span></label>`;
  };
  return html`<div class="partners" role="radiogroup" aria-label="Partner">${partners(scene).map(choice)}</div>`;
}

/** The declined offer, unless a deal has been made since or a part of it can no longer be traded. @param {Scene} scene */
function reusableOffer(scene) {
  const last = lastDeclined(scene);
  if (!last || last.since.some(({ type }) => type === "accepted")) return undefined;
  const left = readDraft(scene, draftOf(last.deal));
  return left && sameTerms(left, last.deal) ? last.deal : undefined;
}

/** @type {(scene: Scene, draft: Draft) => unknown} */
function builder(scene, draft) {
  const deal = readDraft(scene, draft);
  const blocked = whyNot(scene, "offer") ?? whyNotOffer(scene, { to: draft.to });
  const ready = deal && !isEmpty(deal) && scene.moves.offer && !blocked;
  const last = reusableOffer(scene);
  const reusable = deal && isEmpty(deal) && last?.to === draft.to && !blocked;
  /** @param {SubmitEvent} event */
  const send = async (event) => {
    event.preventDefault();
    if (ready && (await sendOffer(deal))) closeAllDialogs();
  };
  return html`<form @submit=${send}>
    ${partnerChoice(scene, draft)}${columns(scene, draft)}
    <div class="dialog-foot">
    ${
      reusable
        ? html`<button type="button" class="plain" @click=${() => change(draft, draftOf(last))}>Start from your declined offer</button>`
        : summary(scene, deal)
    }
    ${reasonList([blocked?.message])}
    <div class="buttons"><button class="primary" ?disabled=${!ready}>Send offer</button></div>
    </div>
  </form>`;
}

/** @param {Draft} opened */
export function openBuilder(opened) {
  draft = opened;
  openDialog(() => {
    const scene = currentScene();
    if (!scene || draft !== opened || !partners(scene).includes(opened.to)) return undefined;
    return { kind: "trade", title: `Trade with ${nameOf(scene, opened.to)}`, body: builder(scene, opened) };
  });
  queueMicrotask(() =>
    document
      .querySelector(".partners :has(:checked)")
      ?.scrollIntoView({ block: "nearest", inline: "center" }),
  );
}

/**
 * @param {number} [partner]
 * @param {number} [wanted] A square of theirs to ask for.
 */
export function openTrade(partner, wanted) {
  const scene = currentScene();
  if (scene?.me === undefined) return;
  const willing = partners(scene).filter((seat) => !scene.state.refusing?.includes(seat));
  const usual = draft?.to ?? lastDeclined(scene)?.deal.to;
  const to = partner ?? willing.find((seat) => seat === usual) ?? willing[0];
  const opened = draft?.to === to ? draft : { from: scene.me, to, give: sideDraft(), take: sideDraft() };
  if (wanted !== undefined) opened.take.squares = [...new Set([...opened.take.squares, wanted])];
  openBuilder(opened);
}

/** @type {(scene: Scene, partner?: number) => unknown} */
export const tradeButton = (scene, partner) =>
  html`<button ?disabled=${!scene.moves.offer} @click=${() => openTrade(partner)}>${icon("trade")}Trade</button>`;
