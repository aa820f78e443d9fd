/** Net worth, round by round. Each line ends in its player's token, so colour is not the only key. */

import { token } from "../ui/token.js";
import { isolated, money } from "../ui/words.js";
import { html, svg } from "../vendor/lit-html.js";

/** @import { SeatInfo } from "../types.js" */

const TOKEN_HEIGHT = 7.5; // Per cent of the plot.

/**
 * Round numbers from 0, at most five steps, the last at or above `most`.
 * @param {number} most
 */
function ticks(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, most / 5)));
  const step = unit * ([1, 2, 5].find((times) => times * unit * 5 >= most) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

/**
 * Where each line's token goes: where the player went out or finished, nudged clear of the others.
 * @param {{ x: number, y: number }[]} ends
 */
function spread(ends) {
  /** @type {typeof ends} */
  const placed = [];
  for (const end of ends.toSorted((a, b) => b.y - a.y)) {
    for (const other of placed) {
      if (Math.abs(other.x - end.x) < 4) end.y = Math.min(end.y, other.y - TOKEN_HEIGHT);
    }
    placed.push(end);
  }
  const overflow = Math.min(0, ...ends.map(({ y }) => y));
  return ends.map(({ x, y }) => ({ x, y: y - overflow * (1 - y / 100) }));
}

/**
 * @param {number[][]} worth For each round, each seat's.
 * @param {SeatInfo[]} seats
 */
export function worthChart(worth, seats) {
  const levels = ticks(worth.flat().reduce((most, sum) => Math.max(most, sum), 0));
  const rounds = Math.max(1, worth.length - 1);
  const x = (/** @type {number} */ round) => (100 * round) / rounds;
  const y = (/** @type {number} */ sum) => 100 - (100 * sum) / levels[levels.length - 1];
  const lines = seats.map((_, seat) => {
    const sums = worth.map((round) => round[seat]);
    const lasted = sums.slice(0, sums.findLastIndex((sum) => sum > 0) + 2);
    return lasted.map((sum, round) => ({ x: x(round), y: y(sum) }));
  });
  const story = seats.map(({ name }, seat) => {
    const peak = worth.reduce((most, round) => Math.max(most, round[seat]), 0);
    return `${isolated(name)} peaked at ${money(peak)} and ended with ${money(worth.at(-1)?.[seat])}.`;
  });
  const paths = lines.map((points, seat) => {
    const path = points.map(({ x, y }) => `${x},${y}`).join(" ");
    return svg`<polyline class="casing" points=${path}></polyline>
      <polyline points=${path} stroke=${seats[seat].colour ?? "gray"}></polyline>`;
  });
  const marks = ticks(rounds).filter((round) => round <= rounds);
  return html`<div class="chart" role="img" aria-label="Net worth by round. ${story.join(" ")}">
    ${levels.map((sum) => html`<span class="level" .style=${`top: ${y(sum)}%`}><span>${money(sum)}</span></span>`)}
    ${marks.map((round) => html`<span class="mark" .style=${`left: ${x(round)}%`}>${round || "Start"}</span>`)}
    <svg viewBox="0 0 100 100" preserveAspectRatio="none">${paths}</svg>
    ${spread(lines.map((points) => ({ ...points[points.length - 1] }))).map(
      ({ x, y }, seat) =>
        html`<span class="end" .style=${`left: ${x}%; top: ${y}%`}>${token(seats, seat)}</span>`,
    )}
  </div>`;
}
