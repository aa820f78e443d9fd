/** A seat's token. Each has a shape as well as a colour, so that nothing rests on colour alone. */

import { html } from "../vendor/lit-html.js";

/** @import { SeatInfo } from "../types.js" */

const SHAPES = [
  "M12 2l3 6.6 7.2.8-5.4 4.9 1.5 7.1-6.3-3.6-6.3 3.6 1.5-7.1L1.8 9.4 9 8.6z", // star
  "M12 2c4 5 7.5 8.5 7.5 12.5a7.5 7.5 0 0 1-15 0C4.5 10.5 8 7 12 2z", // drop
  "M12 2.5L22 20H2z", // peak
  "M2 6l5.5 5L12 3.5l4.5 7.5L22 6l-2 13H4z", // crown
  "M21 15A9.7 9.7 0 1 1 10 2.5 8.2 8.2 0 0 0 21 15z", // moon
  "M14.5 1L4 14h6.5l-1 9L20 10h-6.5z", // bolt
  "M12 1l8.5 11L12 23 3.5 12z", // diamond
  "M12 21.5C-4 11 5-1.5 12 6.5c7-8 16 4.5 0 15z", // heart
  "M4.5 4.5h15v15h-15z", // block
  "M9 2.5h6V9h6.5v6H15v6.5H9V15H2.5V9H9z", // cross
  "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zm0 5a4.5 4.5 0 1 1 0 9 4.5 4.5 0 0 1 0-9z", // ring
  "M4 3h16l-6 9 6 9H4l6-9z", // hourglass
];

/** @param {string} colour As `#rrggbb`. */
function luminance(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => {
    const value = Number.parseInt(colour.slice(at, at + 2), 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** The CSS variables that paint something in a seat's or a district's colour. */
export function paint(colour = "#566570") {
  // Text needs a contrast of 4.5 to 1, and a shape only 3 to 1.
  const light = luminance(colour);
  return `--paint: ${colour}; --on-paint: ${light > 0.18 ? "#000" : "#fff"}; --shape: ${light > 0.3 ? "#16303d" : "#fff"};`;
}

/** @param {number} seat */
export const shape = (seat) =>
  html`<svg viewBox="0 0 24 24" aria-hidden="true"><path d=${SHAPES[seat % SHAPES.length]}></path></svg>`;

/** @type {(seats: SeatInfo[], seat: number) => unknown} */
export const token = (seats, seat) =>
  html`<span class="token" .style=${paint(seats[seat]?.colour)}>${shape(seat)}</span>`;
