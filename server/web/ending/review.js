/** Stepping through a finished game. */

import { redraw } from "../app/redraw.js";
import { announce } from "../ui/announcer.js";
import { iconButton } from "../ui/icons.js";
import { html } from "../vendor/lit-html.js";
import { archive } from "./archive.js";

const AUTOPLAY_MS = 600;

/** @type {{ game: import("./history.js").History, at: number } | undefined} */
let review;
/** @type {ReturnType<typeof setInterval> | undefined} */
let autoplay;

const current = () => (review?.game === archive?.game ? review : undefined);

export const reviewing = () => !!current();
export const reviewScene = () => current()?.game.sceneAt(review?.at ?? 0);

export function startReview() {
  review = archive?.game && { game: archive.game, at: 0 };
  redraw();
}

function pause() {
  clearInterval(autoplay);
  autoplay = undefined;
  redraw();
}

/** @param {number} move */
function seek(move) {
  if (!review || !reviewing()) return pause();
  review.at = Math.max(0, Math.min(review.game.length, move));
  if (review.at === review.game.length) pause();
  if (!autoplay) announce(reviewScene()?.log.at(-1)?.text ?? "The start of the game.");
  redraw();
}

function play() {
  if (review && review.at === review.game.length) review.at = 0;
  autoplay = setInterval(() => seek((review?.at ?? 0) + 1), AUTOPLAY_MS);
  redraw();
}

export function finishReview() {
  review = undefined;
  pause();
}

/** @param {Event} event */
const slide = ({ target }) => seek(/** @type {HTMLInputElement} */ (target).valueAsNumber);

export function stepper() {
  if (!review) return "";
  const { at, game } = review;
  return html`<section class="dock stepper" aria-labelledby="dock-title">
    <div class="dock-head">
      <h2 id="dock-title">Move ${at} of ${game.length}</h2>
      <button class="small" @click=${finishReview}>Back to results</button>
    </div>
    <input type="range" aria-label="Move" min="0" max=${game.length} .value=${`${at}`} autofocus @input=${slide}>
    <div class="transport">
      ${iconButton("first", "First move", () => seek(0))} ${iconButton("back", "Previous move", () => seek(at - 1))}
      ${iconButton(autoplay ? "pause" : "play", autoplay ? "Pause" : "Play", autoplay ? pause : play)}
      ${iconButton("next", "Next move", () => seek(at + 1))} ${iconButton("last", "Last move", () => seek(game.length))}
    </div>
  </section>`;
}
