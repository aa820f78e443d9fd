/** The city. In a game each street is a building, which takes its colour when bought and grows when built on. */

import { html, svg } from "../vendor/lit-html.js";

/** @typedef {{ height: number, colour?: string, lit?: boolean }} Building Its height is from 0 to 1. */

const WIDTH = 20;
const SKY = 150;
const ROOFS = [
  "M0 0h19",
  "M0 0l9.5-8 9.5 8",
  "M0 0h4v-5h11v5h4",
  "M0 0l19-8v8",
  "M0 0a9.5 8 0 0 1 19 0",
  "M0 0h6v-4h2.7v-9h1.6v9h2.7v4h6",
  "M0-7l19 7",
];
const WINDOWS = Array.from({ length: 14 }, (_, floor) =>
  [3.5, 8.25, 13].map((x, column) =>
    (floor * 5 + column * 3) % 7 ? `M${x} ${5 + floor * 10}h2.5v5h-2.5z` : "",
  ),
)
  .flat()
  .join("");

/** @param {Building[]} buildings */
export function skyline(buildings) {
  const drawn = buildings.map(({ height, colour, lit }, index) => {
    const place = `transform: translate(${index * WIDTH}px, ${SKY - 14 - height * 120}px);`;
    return svg`<g class=${lit ? "building lit" : "building"} .style=${place + (colour ? `fill: ${colour}` : "")}>
      <path d="${ROOFS[(index * 3) % ROOFS.length]}V${SKY}H0z"></path><path class="windows" d=${WINDOWS}></path>
    </g>`;
  });
  return html`<svg class="skyline" viewBox="0 0 ${Math.max(buildings.length, 1) * WIDTH - 1} ${SKY}"
    preserveAspectRatio="xMidYMax slice" aria-hidden="true">${drawn}</svg>`;
}
