/** The poster at the top of the front page. */

import { skyline } from "../ui/skyline.js";
import { html } from "../vendor/lit-html.js";

const COLOURS = ["#f0643c", "#1f8a8a", "#f2b134", "#3f57c4", "#c957a8", "#3a9d5d", "#4fb3d9"];

// Low in the middle, to leave the sky to the title.
const CITY = Array.from({ length: 72 }, (_, index) => ({
  height: 0.24 + (((index * 37) % 11) / 11) * 0.36 + Math.min(1, Math.abs(index - 35.5) / 24) ** 2 * 0.4,
  colour: index % 3 === 1 ? undefined : COLOURS[(index * 5) % COLOURS.length],
  lit: index % 3 !== 1,
}));

/** @param {unknown} words */
export const poster = (words) =>
  html`<div class="hero sky"><span class="sun"></span>${skyline(CITY)}${words}</div>`;

export const hero = () =>
  poster(html`<h1>Moguls</h1><p>Buy the streets. Raise the towers. Own the city.</p>`);
